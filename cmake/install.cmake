# The install, which can be moved as a whole, and its Debian package.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# Only the public calls are visible: hidden visibility alone leaves the C++ library's templates.
file(CONFIGURE OUTPUT exports.map CONTENT "{ global: cs_*; local: *; };\n")
target_link_options(cellstride PRIVATE LINKER:--version-script=${PROJECT_BINARY_DIR}/exports.map)

set(programs cellstride_command)
if(TARGET cellstride-bench)
  list(APPEND programs cellstride-bench)
endif()
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set(program_path $ORIGIN/${bin_to_lib} $ORIGIN/../lib ${CMAKE_INSTALL_RPATH})
set_target_properties(${programs} PROPERTIES INSTALL_RPATH "${program_path}")
# A path that is to be rewritten at the install gets an empty entry, which makes the loader search the working folder.
set_target_properties(cellstride ${programs} PROPERTIES
  INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ${PROJECT_IS_TOP_LEVEL})

install(TARGETS cellstride EXPORT cellstride INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS ${programs})
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES COPYING TYPE DOC)
install(DIRECTORY docs examples TYPE DOC PATTERN results EXCLUDE PATTERN __pycache__ EXCLUDE)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/cellstride)
install(EXPORT cellstride NAMESPACE cellstride:: FILE cellstride-config.cmake DESTINATION ${package_folder})
write_basic_package_version_file(cellstride-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/cellstride-config-version.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/cellstride.pc.in cellstride.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/cellstride.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The Cellstride authors")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "openmpi-bin, gcc, libc6-dev") # formulas are compiled at run time
  include(CPack)
endif()
