pkg_check_modules(DRACO REQUIRED IMPORTED_TARGET draco)
pkg_check_modules(QHULL REQUIRED IMPORTED_TARGET qhull_r)
pkg_check_modules(SODIUM REQUIRED IMPORTED_TARGET GLOBAL libsodium)
find_library(MESHOPTIMIZER_LIBRARY meshoptimizer REQUIRED)

add_library(grapnel_draco STATIC draco_mesh.cpp)
target_include_directories(grapnel_draco PRIVATE ..)
target_compile_features(grapnel_draco PRIVATE cxx_std_14)
# The inherited options are the C compiler's.
set_target_properties(grapnel_draco PROPERTIES COMPILE_OPTIONS "-Wall;-Wextra;$<$<BOOL:${GRAPNEL_WERROR}>:-Werror>")
target_link_libraries(grapnel_draco PRIVATE PkgConfig::DRACO)

file(GLOB sources CONFIGURE_DEPENDS *.c levels/*.c)
add_library(grapnel_import STATIC ${sources})
target_compile_definitions(grapnel_import PRIVATE _POSIX_C_SOURCE=200809L)
target_link_libraries(grapnel_import PUBLIC grapnel_base grapnel_mechanics
                      PRIVATE grapnel_draco PkgConfig::CJSON PkgConfig::QHULL PkgConfig::SODIUM ${MESHOPTIMIZER_LIBRARY})
