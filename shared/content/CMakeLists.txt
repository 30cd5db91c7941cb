pkg_check_modules(CJSON REQUIRED IMPORTED_TARGET libcjson)
find_library(MESHOPTIMIZER_LIBRARY meshoptimizer REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.c levels/*.c)
add_library(grapnel_content STATIC ${sources})
target_compile_definitions(grapnel_content PRIVATE _POSIX_C_SOURCE=200809L)
target_link_libraries(grapnel_content PUBLIC grapnel_shared PRIVATE PkgConfig::CJSON ${MESHOPTIMIZER_LIBRARY})
