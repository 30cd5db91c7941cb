# The engine's include path is its own folder, so it cannot reach a mechanic.
file(GLOB sources CONFIGURE_DEPENDS engine/*/*.c)
add_library(grapnel_engine STATIC ${sources})
target_include_directories(grapnel_engine PUBLIC engine)
if(NOT MSVC)
  target_link_libraries(grapnel_engine PUBLIC m)
endif()

file(GLOB sources CONFIGURE_DEPENDS mechanics/*.c)
add_library(grapnel_mechanics STATIC ${sources})
target_include_directories(grapnel_mechanics PUBLIC .)
target_link_libraries(grapnel_mechanics PUBLIC grapnel_engine)

add_subdirectory(script)

if(NOT GRAPNEL_CLIENT_ONLY)
  add_subdirectory(base)
  add_subdirectory(import)
  add_subdirectory(navigation)
endif()
