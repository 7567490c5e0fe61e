# The library's objects. The tests link them directly, to reach what the shared library hides.
file(GLOB sources CONFIGURE_DEPENDS */*.c)
list(FILTER sources EXCLUDE REGEX "/cli/[^/]*$")
add_library(cellstride_objects OBJECT ${sources})
set_target_properties(cellstride_objects PROPERTIES
  POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden)
target_include_directories(cellstride_objects PUBLIC ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(cellstride_objects PUBLIC
  MPI::MPI_C OpenMP::OpenMP_C Threads::Threads ZLIB::ZLIB PkgConfig::YAML cellstride_scotch ${CMAKE_DL_LIBS} m)

# The headers that are compiled at run time become lists of bytes.
file(GLOB embedded CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} rtc/embedded/*.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${embedded})
foreach(header ${embedded})
  file(READ ${header} bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes ${bytes})
  file(CONFIGURE OUTPUT ${header}.bytes CONTENT "${bytes}0\n")
endforeach()
target_include_directories(cellstride_objects PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

if(CS_HAVE_CUDA)
  file(GLOB cuda_sources CONFIGURE_DEPENDS cuda/*.cu)
  # Each kernel header is compiled a second time, by nvcc, after the GPU side of the kernel mechanism.
  file(GLOB kernel_headers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_kernels.h)
  foreach(header ${kernel_headers})
    string(REGEX REPLACE "h$" "cu" unit ${CMAKE_CURRENT_BINARY_DIR}/${header})
    file(CONFIGURE OUTPUT ${unit} CONTENT "#include \"cuda/store.cuh\"\n#include \"${header}\"\n")
    list(APPEND cuda_sources ${unit})
  endforeach()
  target_sources(cellstride_objects PRIVATE ${cuda_sources})
  target_link_libraries(cellstride_objects PUBLIC CUDA::cudart)
endif()

add_library(cellstride SHARED)
add_library(cellstride::cellstride ALIAS cellstride)
target_link_libraries(cellstride PRIVATE cellstride_objects)
target_include_directories(cellstride PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
set_target_properties(cellstride PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

# The command sees only what a user's program sees.
file(GLOB command_sources CONFIGURE_DEPENDS cli/*.c)
add_executable(cellstride_command ${command_sources})
set_target_properties(cellstride_command PROPERTIES OUTPUT_NAME cellstride)
target_compile_definitions(cellstride_command PRIVATE CELLSTRIDE_VERSION="${PROJECT_VERSION}")
target_link_libraries(cellstride_command PRIVATE cellstride MPI::MPI_C m)
