pkg_check_modules(WEBSOCKETS REQUIRED IMPORTED_TARGET libwebsockets openssl)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(grapnel_http STATIC ${sources})
target_include_directories(grapnel_http PUBLIC ..)
target_compile_definitions(grapnel_http PUBLIC _GNU_SOURCE)
target_link_libraries(grapnel_http PUBLIC grapnel_base PkgConfig::UV PRIVATE PkgConfig::WEBSOCKETS)
