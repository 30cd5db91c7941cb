file(GLOB sources CONFIGURE_DEPENDS
     math/*.c collision/*.c level/*.c world/*.c movement/*.c entities/*.c simulation/*.c)
add_library(grapnel_shared STATIC ${sources})
target_include_directories(grapnel_shared PUBLIC .)
target_link_libraries(grapnel_shared PUBLIC m)

add_subdirectory(content)
