# Each .c is a group of benchmarks or a subcommand, and each .cu has peers on the GPU. They call the public interface only;
# system.c also reads the faces of a mesh.
if(CS_HAVE_CUDA AND NOT (TARGET CUDA::cublas AND TARGET CUDA::cusparse))
  message(NOTICE "Leaving out cellstride-bench, whose peers need cuBLAS and cuSPARSE.")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(cellstride-bench ${sources})
target_compile_definitions(cellstride-bench PRIVATE CELLSTRIDE_VERSION="${PROJECT_VERSION}"
  CELLSTRIDE_COMPILER="${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}" CELLSTRIDE_CUDA_VERSION="${CUDAToolkit_VERSION}")
target_link_libraries(cellstride-bench PRIVATE cellstride MPI::MPI_C OpenMP::OpenMP_C PkgConfig::YAML ${CMAKE_DL_LIBS} m)
set_source_files_properties(system.c PROPERTIES INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/src)

if(CS_HAVE_CUDA)
  file(GLOB cuda_sources CONFIGURE_DEPENDS *.cu)
  target_sources(cellstride-bench PRIVATE ${cuda_sources})
  target_link_libraries(cellstride-bench PRIVATE CUDA::cudart CUDA::cublas CUDA::cusparse)
endif()

# An optional peer, in a module that is loaded on request.
find_path(HYPRE_INCLUDE_DIR HYPRE.h PATH_SUFFIXES hypre)
find_library(HYPRE_LIBRARY HYPRE)
if(HYPRE_INCLUDE_DIR AND HYPRE_LIBRARY)
  add_library(cellstride-bench-hypre MODULE hypre/hypre.c)
  target_include_directories(cellstride-bench-hypre SYSTEM PRIVATE ${HYPRE_INCLUDE_DIR})
  target_link_libraries(cellstride-bench-hypre PRIVATE cellstride MPI::MPI_C ${HYPRE_LIBRARY})
endif()
