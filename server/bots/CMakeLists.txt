# grapnel-bots and grapnel-sim use these brains too, so that a load test plays as the server's own bots do.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(grapnel_brain STATIC ${sources})
target_link_libraries(grapnel_brain PUBLIC grapnel_rules grapnel_navigation)
