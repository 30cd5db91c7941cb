# What a release promises to keep. The *_test.c files here are built with the others.
add_test(NAME released_names COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/released_names.py ${PROJECT_BINARY_DIR})

# A sample that is made again with today's code proves nothing.
add_test(NAME released_samples COMMAND sha256sum --check --quiet ${CMAKE_CURRENT_SOURCE_DIR}/released_samples.sha256
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/tests/samples)

# Of simulation version 2. If it changes, raise SIMULATION_VERSION with it.
add_test(NAME simulation_hash COMMAND determinism_match)
set_tests_properties(simulation_hash PROPERTIES PASS_REGULAR_EXPRESSION "hash 8b458a3044a9978a 321b45eba99a670b")
set_tests_properties(released_names simulation_hash PROPERTIES TIMEOUT 300)
