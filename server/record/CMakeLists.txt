# A room makes a replay's bytes. These write, read and check the files.
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET GLOBAL libzstd)
find_package(Threads REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS disk/*.c inspect/*.c)
add_library(grapnel_replay_files STATIC ${sources})
target_include_directories(grapnel_replay_files PUBLIC ..)
target_compile_definitions(grapnel_replay_files PRIVATE _GNU_SOURCE)
target_link_libraries(grapnel_replay_files PUBLIC grapnel_room grapnel_base PkgConfig::ZSTD Threads::Threads)
