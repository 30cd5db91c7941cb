file(GLOB sources CONFIGURE_DEPENDS access/*.c)
add_library(grapnel_access STATIC ${sources})
target_include_directories(grapnel_access PUBLIC .)
target_compile_definitions(grapnel_access PRIVATE _GNU_SOURCE)
target_link_libraries(grapnel_access PUBLIC grapnel_base grapnel_transport)

pkg_check_modules(UV REQUIRED IMPORTED_TARGET GLOBAL libuv)
add_subdirectory(record)
add_subdirectory(rules)
add_subdirectory(store)
add_subdirectory(http)

file(GLOB sources CONFIGURE_DEPENDS lobby/*.c)
add_library(grapnel_lobby STATIC ${sources})
target_link_libraries(grapnel_lobby PUBLIC grapnel_room grapnel_transport grapnel_store)

pkg_check_modules(CURL REQUIRED IMPORTED_TARGET GLOBAL libcurl)
file(GLOB sources CONFIGURE_DEPENDS main.c common/*.c net/*.c worker/*.c front/*.c admin/*.c web/*.c fleet/*.c)
add_executable(grapnel-server ${sources})
target_link_libraries(grapnel-server PRIVATE grapnel_lobby grapnel_rules grapnel_http grapnel_import
                      grapnel_replay_files PkgConfig::ENET PkgConfig::CURL)

file(GLOB sources CONFIGURE_DEPENDS admin/cli/*.c)
add_executable(grapnel-admin ${sources})
target_link_libraries(grapnel-admin PRIVATE grapnel_lobby grapnel_replay_files PkgConfig::CURL)
install(TARGETS grapnel-server grapnel-admin)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/schemas DESTINATION share/grapnel)
