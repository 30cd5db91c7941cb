pkg_search_module(LUA REQUIRED IMPORTED_TARGET GLOBAL lua5.4 lua-5.4 lua54)
pkg_check_modules(RULES_CJSON REQUIRED IMPORTED_TARGET GLOBAL libcjson)

# The built-in modes are compiled in as bytes, and installed to be read and copied.
file(GLOB modes CONFIGURE_DEPENDS modes/*.lua)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${modes})
foreach(mode ${modes})
  cmake_path(GET mode FILENAME name)
  file(READ ${mode} digits HEX)
  string(REGEX REPLACE ".." "0x\\0," bytes ${digits})
  file(CONFIGURE OUTPUT ${name}.inc CONTENT "${bytes}\n")
endforeach()
install(FILES ${modes} DESTINATION ${CMAKE_INSTALL_DATADIR}/grapnel/modes)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(grapnel_rules STATIC ${sources})
target_include_directories(grapnel_rules PUBLIC .. PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(grapnel_rules PRIVATE _GNU_SOURCE)
target_link_libraries(grapnel_rules PUBLIC grapnel_room grapnel_base PkgConfig::LUA PRIVATE PkgConfig::RULES_CJSON)
