# Each test_NAME.c (or .cu) is a CUnit suite of one program, and each test_NAME.py a script that runs the commands.
# A file's first lines may say where it runs: "ranks: 1 3" (default 1), "devices: cpu" (default cpu gpu), and
# "sanitized: no" to leave it out of a build with sanitizers.

pkg_check_modules(CUNIT REQUIRED IMPORTED_TARGET cunit)
find_program(CELLSTRIDE_PYTHON python3 HINTS /usr/bin REQUIRED DOC "The Python that has the system's packages")

file(GLOB sources CONFIGURE_DEPENDS *.c)
if(CS_HAVE_CUDA)
  file(GLOB cuda_sources CONFIGURE_DEPENDS *.cu)
  list(APPEND sources ${cuda_sources})
endif()
add_executable(cellstride-tests ${sources})
target_link_libraries(cellstride-tests PRIVATE cellstride_objects PkgConfig::CUNIT)

# Built on request, with Clang.
add_executable(cellstride-fuzz-mesh EXCLUDE_FROM_ALL fuzz/fuzz_mesh.c mesh_files.c)
target_link_libraries(cellstride-fuzz-mesh PRIVATE cellstride_objects -fsanitize=fuzzer)

function(read_setting file name default)
  file(STRINGS ${file} line LIMIT_INPUT 1000 REGEX "^(//|#) ${name}: ")
  string(REGEX REPLACE "^.*: " "" line "${line}")
  if(NOT line)
    set(line ${default})
  endif()
  separate_arguments(line)
  set(${name} ${line} PARENT_SCOPE)
endfunction()

set(environment
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
  PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_hwloc_base_binding_policy=none
  OMPI_MCA_pml=ob1 OMPI_MCA_mpi_yield_when_idle=1
  LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/leaks.supp:print_suppressions=0
  XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache CELLSTRIDE_BUILD=${PROJECT_BINARY_DIR}
  CELLSTRIDE_SHARED=${PROJECT_SOURCE_DIR}/../shared)
if(TARGET cellstride-emulate)
  list(APPEND environment CELLSTRIDE_NVCC=${CMAKE_CUDA_COMPILER})
endif()

file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
list(FILTER sources INCLUDE REGEX "/test_[^/]*$")
foreach(file ${sources} ${scripts})
  string(REGEX REPLACE "^.*/test_([^/.]*)\\.[a-z]+$" "\\1" suite ${file})
  read_setting(${file} ranks 1)
  read_setting(${file} devices "cpu gpu")
  read_setting(${file} sanitized yes)
  if(CELLSTRIDE_SANITIZE AND NOT sanitized)
    continue()
  endif()
  foreach(device ${devices})
    foreach(n ${ranks})
      set(name ${suite}.${device}.${n})
      if(file MATCHES "py$")
        add_test(NAME ${name} COMMAND ${CELLSTRIDE_PYTHON} ${file})
      else()
        add_test(NAME ${name} COMMAND ${MPIEXEC_EXECUTABLE} -n ${n} $<TARGET_FILE:cellstride-tests> ${suite})
      endif()
      set_tests_properties(${name} PROPERTIES LABELS ${device} SKIP_RETURN_CODE 77 TIMEOUT 600
        ENVIRONMENT "${environment};CELLSTRIDE_TEST_DEVICE=${device}")
    endforeach()
  endforeach()
endforeach()

if(TARGET cellstride-emulate)
  add_subdirectory(emulator)
endif()

# Each fuzz/NAME.c is a libFuzzer target, which scripts/fuzz builds with clang.
file(GLOB fuzzers CONFIGURE_DEPENDS fuzz/*.c)
foreach(file ${fuzzers})
  get_filename_component(name ${file} NAME_WE)
  add_executable(fuzz-${name} EXCLUDE_FROM_ALL ${file})
  target_link_libraries(fuzz-${name} PRIVATE cellstride_objects -fsanitize=fuzzer)
endforeach()
