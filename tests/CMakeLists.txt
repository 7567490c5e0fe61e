# Each test_NAME.c (or .cu) is a CUnit suite of one program, and each test_NAME.py a script that runs the commands.
# A file's first lines may say where it runs: "ranks: 1 3" (default 1), "devices: cpu" (default cpu gpu), and
# "sanitized: no" to leave it out of a build with sanitizers.

pkg_check_modules(CUNIT IMPORTED_TARGET cunit)
if(NOT CUNIT_FOUND)
  message(NOTICE "Leaving out the tests, which need CUnit; scripts/test installs it.")
  return()
endif()
find_program(CELLSTRIDE_PYTHON python3 HINTS /usr/bin REQUIRED DOC "The Python that has the system's packages")

file(GLOB sources CONFIGURE_DEPENDS *.c)
if(CS_HAVE_CUDA)
  file(GLOB cuda_sources CONFIGURE_DEPENDS *.cu)
  list(APPEND sources ${cuda_sources})
endif()
add_executable(cellstride-tests ${sources})
target_link_libraries(cellstride-tests PRIVATE cellstride_objects PkgConfig::CUNIT)

function(read_setting file name default)
  file(STRINGS ${file} line LIMIT_INPUT 1000 REGEX "^(//|#) ${name}: ")
  string(REGEX REPLACE "^.*: " "" line "${line}")
  if(line STREQUAL "")
    set(line ${default})
  endif()
  separate_arguments(line)
  set(${name} ${line} PARENT_SCOPE)
endfunction()

# Open MPI may run as root and on too few cores, and starts soon. Ranks and threads that wait do not spin for long.
set(environment
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
  PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_hwloc_base_binding_policy=none
  OMPI_MCA_pml=ob1 OMPI_MCA_mpi_yield_when_idle=1 HWLOC_PLUGINS_PATH=none GOMP_SPINCOUNT=2000
  LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/leaks.supp:print_suppressions=0
  XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache CELLSTRIDE_BUILD=${PROJECT_BINARY_DIR}
  CELLSTRIDE_SHARED=${PROJECT_SOURCE_DIR}/../shared)
if(TARGET cellstride-emulate)
  list(APPEND environment CELLSTRIDE_NVCC=${CMAKE_CUDA_COMPILER})
endif()

# A test has its cores to itself: ranks that wait for each other beside another test's work would lose most of their turns.
# The costliest start first.
function(add_labelled_test name label device cores cost)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS ${label} SKIP_RETURN_CODE 77 TIMEOUT 600 COST ${cost}
    PROCESSORS ${cores} ENVIRONMENT "${environment};CELLSTRIDE_TEST_DEVICE=${device}")
  if(NOT label STREQUAL gpu)
    set_tests_properties(${name} PROPERTIES PROCESSOR_AFFINITY ON)
  endif()
endfunction()

file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
list(FILTER sources INCLUDE REGEX "/test_[^/]*$")
foreach(file ${sources} ${scripts})
  string(REGEX REPLACE "^.*/test_([^/.]*)\\.[a-z]+$" "\\1" suite ${file})
  read_setting(${file} ranks 1)
  read_setting(${file} devices "cpu gpu")
  read_setting(${file} sanitized yes)
  if(CELLSTRIDE_SANITIZE AND NOT sanitized)
    continue()
  elseif(NOT CS_HAVE_CUDA)
    list(REMOVE_ITEM devices gpu)
  endif()
  foreach(device ${devices})
    foreach(n ${ranks})
      # After a rank's status other than 0, which a skip is, mpirun would wait for two seconds.
      set(command ${CMAKE_COMMAND} -E env OMPI_MCA_odls_base_sigkill_timeout=0
        ${MPIEXEC_EXECUTABLE} -n ${n} $<TARGET_FILE:cellstride-tests> ${suite})
      if(file MATCHES "py$")
        add_labelled_test(${suite}.${device}.${n} ${device} ${device} 1 2 ${CELLSTRIDE_PYTHON} ${file})
      elseif(device STREQUAL cpu AND n EQUAL 1)
        add_labelled_test(${suite}.cpu.1 cpu cpu 2 4 ${command}) # with threads that run at once
      else()
        add_labelled_test(${suite}.${device}.${n} ${device} ${device} 1 1 ${command})
      endif()
    endforeach()
  endforeach()
endforeach()

# The examples in C, on the GPU if there is one.
file(GLOB examples CONFIGURE_DEPENDS ../examples/*.c)
foreach(file ${examples})
  get_filename_component(name ${file} NAME_WE)
  add_labelled_test(example.${name} examples auto 1 1 ${MPIEXEC_EXECUTABLE} -n 2 $<TARGET_FILE:example-${name}>)
endforeach()

if(TARGET cellstride-emulate)
  add_subdirectory(emulator)
endif()

# Each fuzz/NAME.c is a libFuzzer target, which scripts/fuzz builds with clang.
file(GLOB fuzzers CONFIGURE_DEPENDS fuzz/*.c)
foreach(file ${fuzzers})
  get_filename_component(name ${file} NAME_WE)
  add_executable(fuzz-${name} EXCLUDE_FROM_ALL ${file} $<$<STREQUAL:${name},mesh>:mesh_files.c>)
  target_link_libraries(fuzz-${name} PRIVATE cellstride_objects -fsanitize=fuzzer)
endforeach()
