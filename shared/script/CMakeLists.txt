# Every target must run the very same Lua, built as interpreter.c says, so a system's own will not do. Without
# a network, unpack this release and set FETCHCONTENT_SOURCE_DIR_LUA to it.
set(lua_version 5.4.8)
set(lua_urls https://www.lua.org/ftp/lua-${lua_version}.tar.gz)
# A machine that may reach only its Debian mirror finds the same file there.
if(debian_pool)
  list(PREPEND lua_urls ${debian_pool}/l/lua5.4/lua5.4_${lua_version}.orig.tar.gz)
endif()
FetchContent_Declare(lua URL ${lua_urls} INACTIVITY_TIMEOUT 30
                     URL_HASH SHA256=4f18ddae154e793e46eeab727c59ef1c0c0c2b744e7b94219710d76f530629ae)
FetchContent_MakeAvailable(lua)
set(GRAPNEL_LUA_DIR ${lua_SOURCE_DIR}/src CACHE INTERNAL "")

# Its licence must go wherever its code does.
file(READ ${GRAPNEL_LUA_DIR}/lua.h header)
string(REGEX MATCH "\\* Copyright \\(C\\) 1994-[0-9]+ Lua.org.*SOFTWARE\\." licence "${header}")
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/lua-license.txt CONTENT "${licence}\n")
install(FILES ${PROJECT_BINARY_DIR}/lua-license.txt DESTINATION ${CMAKE_INSTALL_DATADIR}/grapnel)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(grapnel_script STATIC ${sources})
target_include_directories(grapnel_script SYSTEM PUBLIC ${GRAPNEL_LUA_DIR})
target_link_libraries(grapnel_script PUBLIC grapnel_mechanics)
