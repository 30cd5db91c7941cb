pkg_check_modules(CJSON REQUIRED IMPORTED_TARGET GLOBAL libcjson)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(grapnel_base STATIC ${sources})
target_compile_definitions(grapnel_base PRIVATE _POSIX_C_SOURCE=200809L)
target_include_directories(grapnel_base PUBLIC ..)
target_link_libraries(grapnel_base PUBLIC grapnel_engine PRIVATE PkgConfig::CJSON)
