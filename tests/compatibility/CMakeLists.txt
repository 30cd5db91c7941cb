# What a release promises to keep. The *_test.c files here are built with the others.
add_executable(wire_names wire_names.c)
target_link_libraries(wire_names PRIVATE test_support)
set_target_properties(wire_names PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

add_test(NAME surface COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/surface.py ${PROJECT_BINARY_DIR})

# Of simulation version 2. If it changes, raise SIMULATION_VERSION with it.
add_test(NAME simulation_hash COMMAND determinism_match)
set_tests_properties(simulation_hash PROPERTIES PASS_REGULAR_EXPRESSION "hash 3cd39b692cf01bdc")
set_tests_properties(surface simulation_hash PROPERTIES TIMEOUT 300)
