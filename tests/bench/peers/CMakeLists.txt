# The C half needs neither peer, so every build compiles and lints it.
add_library(peer_trials OBJECT main.c rays.c walk.c)
target_link_libraries(peer_trials PUBLIC test_support)

option(GRAPNEL_PEERS "Build collision_bench, which needs Bullet, Embree 3 and a C++ compiler" OFF)
if(GRAPNEL_PEERS)
  enable_language(CXX)
  pkg_check_modules(BULLET REQUIRED IMPORTED_TARGET bullet)
  find_library(EMBREE embree3 REQUIRED)
  add_executable(collision_bench EXCLUDE_FROM_ALL bullet.cpp embree.cpp)
  set_target_properties(collision_bench PROPERTIES COMPILE_OPTIONS "-Wall;-Wextra" # the inherited ones are C's
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_link_libraries(collision_bench PRIVATE peer_trials PkgConfig::BULLET ${EMBREE})
endif()
