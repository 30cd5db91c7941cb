# Kept apart from the server, so that grapnel-sim opens levels in just the same way.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(grapnel_levels STATIC ${sources})
target_include_directories(grapnel_levels PUBLIC ..)
target_link_libraries(grapnel_levels PUBLIC grapnel_content)
