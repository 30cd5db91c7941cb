file(GLOB sources CONFIGURE_DEPENDS access/*.c)
add_library(grapnel_access STATIC ${sources})
target_include_directories(grapnel_access PUBLIC .)
target_compile_definitions(grapnel_access PRIVATE _GNU_SOURCE)
target_link_libraries(grapnel_access PUBLIC grapnel_base grapnel_transport)

pkg_check_modules(UV REQUIRED IMPORTED_TARGET GLOBAL libuv)
add_subdirectory(record)
add_subdirectory(rules)
add_subdirectory(bots)
add_subdirectory(store)
add_subdirectory(http)

add_library(grapnel_datagrams STATIC net/datagram_batch.c)
target_include_directories(grapnel_datagrams PUBLIC .)
target_compile_definitions(grapnel_datagrams PUBLIC _GNU_SOURCE)
target_link_libraries(grapnel_datagrams PUBLIC grapnel_transport)
add_subdirectory(quic)

file(GLOB sources CONFIGURE_DEPENDS lobby/*.c)
add_library(grapnel_lobby STATIC ${sources})
target_link_libraries(grapnel_lobby PUBLIC grapnel_room grapnel_transport grapnel_store)

# grapnel-sim loads a game with this too, so that it is the server's very match.
file(GLOB sources CONFIGURE_DEPENDS common/*.c art/*.c)
add_library(grapnel_common STATIC ${sources})
target_link_libraries(grapnel_common PUBLIC grapnel_brain grapnel_store grapnel_import)

pkg_check_modules(CURL REQUIRED IMPORTED_TARGET GLOBAL libcurl)
file(GLOB sources CONFIGURE_DEPENDS main.c net/*.c worker/*.c front/*.c admin/*.c web/*.c fleet/*.c)
list(FILTER sources EXCLUDE REGEX datagram_batch)
add_executable(grapnel-server ${sources})
target_link_libraries(grapnel-server PRIVATE grapnel_lobby grapnel_common grapnel_http grapnel_quic
                      grapnel_replay_files PkgConfig::ENET PkgConfig::CURL)

file(GLOB sources CONFIGURE_DEPENDS admin/cli/*.c)
add_executable(grapnel-admin ${sources})
target_link_libraries(grapnel-admin PRIVATE grapnel_lobby grapnel_replay_files PkgConfig::CURL)
install(TARGETS grapnel-server grapnel-admin)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/schemas DESTINATION share/grapnel)

# The programs find the built-in games beside themselves, in a build as in an install.
file(GLOB_RECURSE game_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} games/*)
foreach(file ${game_files})
  configure_file(${file} ${PROJECT_BINARY_DIR}/share/grapnel/${file} COPYONLY)
endforeach()
install(DIRECTORY games DESTINATION share/grapnel)
