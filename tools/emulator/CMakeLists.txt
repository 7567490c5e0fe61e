# cellstride-emulate, and the two libraries that it preloads in the place of CUDA's runtime and driver.
include(GNUInstallDirs)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
include_directories(.)
include_directories(SYSTEM ${CUDAToolkit_INCLUDE_DIRS})
# Rows of tables leave out their defaults, and CUDA's calls have parameters that mean nothing here.
add_compile_options(-fopenmp-simd -fno-trapping-math -Wno-missing-field-initializers -Wno-unused-parameter)

file(GLOB mechanisms CONFIGURE_DEPENDS divergence/*.c)
file(GLOB sources CONFIGURE_DEPENDS */*.c)

# Each library takes CUDA's name as its own inside. A call that it lacks is then reported by the loader.
function(add_stand_in target cuda_name)
  add_library(${target} SHARED ${ARGN})
  set_target_properties(${target} PROPERTIES NO_SONAME ON C_VISIBILITY_PRESET hidden)
  target_link_options(${target} PRIVATE LINKER:-soname,${cuda_name})
endfunction()

set(runtime_name libcudart.so.${CUDAToolkit_VERSION_MAJOR})
add_stand_in(cellstride-emulated-runtime ${runtime_name} ${sources})
file(CONFIGURE OUTPUT runtime.map CONTENT "${runtime_name} { global: cuda*; __cuda*; local: *; };\n")
target_link_options(cellstride-emulated-runtime PRIVATE LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/runtime.map)
target_link_libraries(cellstride-emulated-runtime PRIVATE Threads::Threads stdc++ m)

add_stand_in(cellstride-emulated-driver libcuda.so.1 driver.c base/support.c)

add_executable(cellstride-emulate command.c base/support.c ${mechanisms})
add_dependencies(cellstride-emulate cellstride-emulated-runtime cellstride-emulated-driver)

# The libraries have a folder of their own, where ldconfig does not take them for CUDA's.
set(folder ${CMAKE_INSTALL_LIBDIR}/cellstride)
file(RELATIVE_PATH from_command ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/cellstride)
set_target_properties(cellstride-emulate PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set_target_properties(cellstride-emulated-runtime cellstride-emulated-driver PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin/${from_command})
target_compile_definitions(cellstride-emulate PRIVATE CELLSTRIDE_VERSION="${PROJECT_VERSION}" LIBRARY_FOLDER="${from_command}"
  RUNTIME_FILE="$<TARGET_FILE_NAME:cellstride-emulated-runtime>" DRIVER_FILE="$<TARGET_FILE_NAME:cellstride-emulated-driver>")
install(TARGETS cellstride-emulate)
install(TARGETS cellstride-emulated-runtime cellstride-emulated-driver LIBRARY DESTINATION ${folder})
