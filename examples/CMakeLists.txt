# Each .c is a program. This folder also builds alone, against an installed Cellstride.
cmake_minimum_required(VERSION 3.25...4.1)
project(cellstride_examples LANGUAGES C)

if(NOT TARGET cellstride::cellstride)
  find_package(cellstride REQUIRED)
endif()
find_package(MPI REQUIRED COMPONENTS C)

file(GLOB sources CONFIGURE_DEPENDS *.c)
foreach(source ${sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(example-${name} ${source})
  target_link_libraries(example-${name} PRIVATE cellstride::cellstride MPI::MPI_C m)
endforeach()
