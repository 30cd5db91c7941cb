# The core needs nothing but the C library. Its users see only include/.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(grapnel_client_core STATIC ${sources})
target_include_directories(grapnel_client_core PUBLIC include PRIVATE .)
target_link_libraries(grapnel_client_core PRIVATE grapnel_room)

file(GLOB sources CONFIGURE_DEPENDS udp/*.c disk/*.c)
add_library(grapnel_client STATIC ${sources})
target_link_libraries(grapnel_client PUBLIC grapnel_client_core PRIVATE grapnel_transport grapnel_script)
target_include_directories(grapnel_client PRIVATE .)

if(NOT GRAPNEL_SANITIZE)
  add_subdirectory(package)
endif()
