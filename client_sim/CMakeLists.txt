add_subdirectory(sim)
add_subdirectory(sdk)
add_subdirectory(bots)

option(GRAPNEL_WEB "Build the game page and the operator's page" ON)
if(GRAPNEL_WEB AND NOT GRAPNEL_SANITIZE)
  add_subdirectory(web)
endif()
