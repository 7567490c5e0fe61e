# Each .c is a group of benchmarks or a subcommand, and each .cu has peers on the GPU. They see the public headers only.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(cellstride-bench ${sources})
target_compile_definitions(cellstride-bench PRIVATE CELLSTRIDE_VERSION="${PROJECT_VERSION}")
target_link_libraries(cellstride-bench PRIVATE cellstride MPI::MPI_C OpenMP::OpenMP_C m)

if(CS_HAVE_CUDA)
  file(GLOB cuda_sources CONFIGURE_DEPENDS *.cu)
  target_sources(cellstride-bench PRIVATE ${cuda_sources})
  target_link_libraries(cellstride-bench PRIVATE CUDA::cudart CUDA::cublas)
endif()
