# Matches on a fake clock and network, for a studio's tests and for ours. They look inside a client.
add_library(grapnel_fake STATIC match.c network.c)
target_include_directories(grapnel_fake PUBLIC .. ../sdk)
target_link_libraries(grapnel_fake PUBLIC grapnel_swarm grapnel_room)
