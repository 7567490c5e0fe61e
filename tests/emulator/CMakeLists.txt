# Tests under cellstride-emulate. Their label is "emulated": they do not stand for a run on a card.

foreach(source samples.cu instructions.cu arrays.c)
  get_filename_component(name ${source} NAME_WE)
  add_executable(emulated-${name} ${source})
  set_target_properties(emulated-${name} PROPERTIES
    OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} CUDA_ARCHITECTURES 90-virtual)
endforeach()
target_link_libraries(emulated-arrays PRIVATE cellstride m)

function(add_emulated_test name script)
  add_labelled_test(${name} emulated gpu 1 3 ${CELLSTRIDE_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN})
endfunction()

add_emulated_test(emulator test_tool.py)
add_emulated_test(flow.emulated.2 test_flow.py)

function(emulate_suite suite ranks)
  add_emulated_test(${suite}.emulated.${ranks} test_library.py ${ranks} ${suite} ${ARGN})
endfunction()

foreach(suite array cuda_callers evaluator operators program reduction runtime sparse)
  emulate_suite(${suite} 1)
endforeach()
emulate_suite(kernel 3)
emulate_suite(matrix 2)
# The solver's other tests are too large.
emulate_suite(solver 1 each_method_solves_any_number_of_right_hand_sides bicgstab_solves_convection
  a_row_that_pins_its_unknown_anchors_its_region one_cell_and_other_tiny_systems_are_solved a_solve_from_zero_does_not_read_x)
