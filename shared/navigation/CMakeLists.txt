find_path(RECAST_INCLUDE_DIR Recast.h PATH_SUFFIXES recastnavigation REQUIRED)
find_library(RECAST_LIBRARY Recast REQUIRED)
find_library(DETOUR_LIBRARY Detour REQUIRED)

add_library(grapnel_navmesh STATIC navmesh.cpp)
target_include_directories(grapnel_navmesh PRIVATE .. ../engine)
target_include_directories(grapnel_navmesh SYSTEM PRIVATE ${RECAST_INCLUDE_DIR})
target_compile_features(grapnel_navmesh PRIVATE cxx_std_14)
# The inherited options are the C compiler's.
set_target_properties(grapnel_navmesh PROPERTIES COMPILE_OPTIONS "-Wall;-Wextra;$<$<BOOL:${GRAPNEL_WERROR}>:-Werror>")
target_link_libraries(grapnel_navmesh PRIVATE ${RECAST_LIBRARY} ${DETOUR_LIBRARY} stdc++)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(grapnel_navigation STATIC ${sources})
target_compile_definitions(grapnel_navigation PRIVATE _GNU_SOURCE)
target_link_libraries(grapnel_navigation PUBLIC grapnel_base grapnel_mechanics PRIVATE grapnel_navmesh pthread)
