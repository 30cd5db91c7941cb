# The fake clock replaces the C library's, so only these tests have it.
add_library(fake_clock OBJECT fake_clock.c)
target_link_libraries(fake_clock PRIVATE test_support)
foreach(name udp_host_test ticker_test gateway_test)
  target_sources(${name} PRIVATE $<TARGET_OBJECTS:fake_clock>)
endforeach()

target_sources(ticker_test PRIVATE ${PROJECT_SOURCE_DIR}/server/worker/ticker.c)
target_sources(gateway_test PRIVATE ${PROJECT_SOURCE_DIR}/server/net/gateway.c)
