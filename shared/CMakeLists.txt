file(GLOB sources CONFIGURE_DEPENDS
     math/*.c text/*.c collision/*.c level/*.c world/*.c movement/*.c entities/*.c simulation/*.c)
add_library(grapnel_shared STATIC ${sources})
target_include_directories(grapnel_shared PUBLIC .)
if(NOT MSVC)
  target_link_libraries(grapnel_shared PUBLIC m)
endif()

if(NOT GRAPNEL_CLIENT_ONLY)
  add_subdirectory(content)
endif()
