# The Godot addon, in godot/addons/grapnel of the build. Its library has the client's inside it.
add_custom_command(OUTPUT gdextension_interface.h COMMAND ${GRAPNEL_GODOT} --headless --quiet
                                                          --dump-gdextension-interface VERBATIM)
file(GLOB sources CONFIGURE_DEPENDS src/*.c)
add_library(grapnel_godot MODULE ${sources} ${CMAKE_CURRENT_BINARY_DIR}/gdextension_interface.h)
target_include_directories(grapnel_godot SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(grapnel_godot PRIVATE grapnel_client)
set(addon ${PROJECT_BINARY_DIR}/godot/addons/grapnel)
set_target_properties(grapnel_godot PROPERTIES PREFIX "" C_VISIBILITY_PRESET hidden
                      LIBRARY_OUTPUT_DIRECTORY ${addon}/bin)
if(MINGW)
  target_link_options(grapnel_godot PRIVATE -static)
elseif(NOT WIN32 AND NOT APPLE) # Godot has an ENet of its own
  target_link_options(grapnel_godot PRIVATE LINKER:--exclude-libs,ALL LINKER:--no-undefined)
endif()

file(MAKE_DIRECTORY ${addon})
file(GLOB files CONFIGURE_DEPENDS addons/grapnel/*)
foreach(file ${files})
  configure_file(${file} ${addon}/ COPYONLY)
endforeach()
