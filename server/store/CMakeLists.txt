pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET GLOBAL sqlite3)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(grapnel_store STATIC ${sources})
target_include_directories(grapnel_store PUBLIC ..)
target_compile_definitions(grapnel_store PUBLIC _GNU_SOURCE)
target_link_libraries(grapnel_store PUBLIC grapnel_access PkgConfig::UV PkgConfig::SQLITE)
