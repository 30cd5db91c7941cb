pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# A hundred programs are built here, and their own code is not what takes their time.
# With Clang's sanitizers, gold prints pages of warnings.
include(CheckLinkerFlag)
check_linker_flag(C -fuse-ld=gold has_gold)
if(has_gold AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
  add_link_options(-fuse-ld=gold)
endif()

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC .)
target_compile_definitions(test_support PUBLIC _GNU_SOURCE SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                           PROGRAM_DIR="${PROJECT_BINARY_DIR}/bin")
target_link_libraries(test_support PUBLIC PkgConfig::CMOCKA grapnel_fake)
target_link_libraries(test_support PUBLIC grapnel_replay_files grapnel_scenario grapnel_lobby grapnel_swarm grapnel_transport
                      PkgConfig::ENET)

add_dependencies(test_support grapnel-server grapnel-admin grapnel-bots grapnel-sim)

# Every *_test.c is one cmocka program.
file(GLOB tests CONFIGURE_DEPENDS */*_test.c)
foreach(source ${tests})
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  target_compile_options(${name} PRIVATE -O0)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300)
  # ./dev test runs four jobs for each core. A test on real sockets mostly waits, and counts as one.
  if(NOT source MATCHES "/system/" OR name MATCHES "^(sockets|allocation)_test$")
    set_tests_properties(${name} PROPERTIES PROCESSORS 3)
  endif()
endforeach()

# A server that is short of CPU turns newcomers away, as it should.
set_tests_properties(siege_test PROPERTIES RUN_SERIAL ON)
target_link_libraries(http_test PRIVATE grapnel_http)
target_link_libraries(certificate_test PRIVATE grapnel_quic)

# The first two mostly wait. The others sweep numbers through code that shorter tests take under the sanitizers.
if(GRAPNEL_SANITIZE)
  foreach(name agones sockets combat movement_state prediction roaming rope_wrap tuning_range)
    set_tests_properties(${name}_test PROPERTIES DISABLED ON)
    set_target_properties(${name}_test PROPERTIES EXCLUDE_FROM_ALL ON)
  endforeach()
endif()

add_library(allocation_counter MODULE system/allocation/counter.c)
target_compile_definitions(allocation_counter PRIVATE _GNU_SOURCE)
target_compile_definitions(allocation_test PRIVATE COUNTER_PATH="$<TARGET_FILE:allocation_counter>")
if(GRAPNEL_SANITIZE)
  target_compile_definitions(allocation_test PRIVATE SANITIZED)
endif()
add_dependencies(allocation_test allocation_counter)

# Each file in bench/ is one program.
file(GLOB benchmarks CONFIGURE_DEPENDS bench/*.c)
foreach(source ${benchmarks})
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  if(GRAPNEL_SANITIZE)
    set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endforeach()

file(GLOB sources CONFIGURE_DEPENDS bench/sockets/*.c)
target_sources(server_bench PRIVATE ${sources})

# determinism/check.sh compares this program across machines. Here it is built for its warnings and counts.
file(GLOB sources CONFIGURE_DEPENDS determinism/*.c)
add_executable(determinism_match ${sources})
target_link_libraries(determinism_match PRIVATE grapnel_script)
embed_files(determinism_match determinism/game.lua)
set_target_properties(determinism_match PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# For its warnings. `./dev engines` builds it for Windows.
add_library(dash OBJECT engines/dash.c)
target_link_libraries(dash PRIVATE test_support)

add_subdirectory(bench/peers)
add_subdirectory(fuzz)
add_subdirectory(mechanic)
add_subdirectory(transport)
if(NOT GRAPNEL_SANITIZE)
  add_test(NAME layers COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/layers.sh ${PROJECT_BINARY_DIR})
  add_test(NAME manual COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/docs/manual.py ${PROJECT_BINARY_DIR}/bin --check)
  add_subdirectory(compatibility)
  add_subdirectory(library)
  add_subdirectory(deploy)
endif()
