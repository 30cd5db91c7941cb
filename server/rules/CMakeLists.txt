pkg_check_modules(RULES_CJSON REQUIRED IMPORTED_TARGET GLOBAL libcjson)

# The built-in modes are compiled in as bytes, and installed to be read and copied.
file(GLOB modes CONFIGURE_DEPENDS modes/*.lua)
install(FILES ${modes} DESTINATION ${CMAKE_INSTALL_DATADIR}/grapnel/modes)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(grapnel_rules STATIC ${sources})
target_include_directories(grapnel_rules PUBLIC ..)
embed_files(grapnel_rules ${modes})
target_compile_definitions(grapnel_rules PRIVATE _GNU_SOURCE)
target_link_libraries(grapnel_rules PUBLIC grapnel_room grapnel_base grapnel_script PRIVATE grapnel_import PkgConfig::RULES_CJSON)
