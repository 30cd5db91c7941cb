# The library as games take it. A sanitized build has no such library.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
foreach(name with_server reload)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE test_support ${CMAKE_DL_LIBS})
  add_dependencies(${name} grapnel grapnel_static)
endforeach()

# Here the example is built for its warnings.
add_executable(swing ${PROJECT_SOURCE_DIR}/client_sim/sdk/example/swing.c)
target_link_libraries(swing PRIVATE Grapnel::client)

add_test(NAME package COMMAND with_server ${CMAKE_CURRENT_SOURCE_DIR}/package.sh ${PROJECT_BINARY_DIR})
add_test(NAME released_example COMMAND with_server ${CMAKE_CURRENT_SOURCE_DIR}/released_example.sh
                                       $<TARGET_FILE_DIR:grapnel>)
add_test(NAME csharp COMMAND with_server ${PROJECT_SOURCE_DIR}/tests/csharp/run.sh ${PROJECT_BINARY_DIR})
add_test(NAME reload COMMAND with_server $<TARGET_FILE:reload> $<TARGET_FILE:grapnel>
                             ${PROJECT_SOURCE_DIR}/tests/samples/compiled_format_1.gnlevel)
# glibc counts the freed blocks in this cache as in use.
set_tests_properties(reload PROPERTIES ENVIRONMENT GLIBC_TUNABLES=glibc.malloc.tcache_count=0)
set_tests_properties(package released_example csharp reload PROPERTIES TIMEOUT 300)
