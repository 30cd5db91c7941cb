# Only the cheats and the playbook look inside a client.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(grapnel_swarm STATIC ${sources})
target_include_directories(grapnel_swarm PUBLIC .)
target_compile_definitions(grapnel_swarm PUBLIC _GNU_SOURCE)
target_link_libraries(grapnel_swarm PUBLIC grapnel_client grapnel_brain m pthread)
set_source_files_properties(cheats.c playbook.c PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_SOURCE_DIR}/../sdk)

file(GLOB sources CONFIGURE_DEPENDS cli/*.c)
add_executable(grapnel-bots ${sources})
target_link_libraries(grapnel-bots PRIVATE grapnel_swarm grapnel_base)
install(TARGETS grapnel-bots)
