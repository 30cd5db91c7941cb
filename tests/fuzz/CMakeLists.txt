file(GLOB targets CONFIGURE_DEPENDS *_target.c)
add_library(fuzz_targets OBJECT targets.c script.c yard.c forged_snapshot.c ${targets}
            ${PROJECT_SOURCE_DIR}/server/admin/ban_json.c)
embed_files(fuzz_targets api_caller.lua)
target_link_libraries(fuzz_targets PUBLIC test_support grapnel_quic grapnel_access)
# A file may name any other, so every read goes through files_target.c, which keeps it in the scratch folder.
target_link_options(fuzz_targets INTERFACE -Wl,--wrap=file_read)
target_link_libraries(fuzz_test PRIVATE fuzz_targets)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_executable(write_seeds write_seeds.c)
target_link_libraries(write_seeds PRIVATE fuzz_targets)

if(GRAPNEL_SANITIZE MATCHES fuzzer)
  add_executable(fuzzer fuzzer.c)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
  # Tracing comparisons helps only in decoders, and slows all else.
  foreach(target grapnel_engine grapnel_mechanics grapnel_client_core grapnel_room fuzz_targets)
    target_compile_options(${target} PRIVATE -fno-sanitize-coverage=trace-cmp)
  endforeach()
else()
  add_library(fuzzer OBJECT fuzzer.c)
endif()
target_link_libraries(fuzzer PRIVATE fuzz_targets)
