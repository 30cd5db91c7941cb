# A project of its own. Give it -DCMAKE_PREFIX_PATH=PREFIX of an install, or -DGRAPNEL_GIT_URL=URL.
cmake_minimum_required(VERSION 3.21)
project(Swing LANGUAGES C)

set(GRAPNEL_GIT_URL "" CACHE STRING "Build Grapnel from this repository instead of finding an install")
set(GRAPNEL_GIT_TAG main CACHE STRING "A commit, tag or branch of it")
if(GRAPNEL_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(Grapnel GIT_REPOSITORY ${GRAPNEL_GIT_URL} GIT_TAG ${GRAPNEL_GIT_TAG})
  FetchContent_MakeAvailable(Grapnel)
else()
  find_package(Grapnel 0.1 REQUIRED)
endif()

add_executable(swing swing.c)
target_link_libraries(swing PRIVATE Grapnel::client)

if(TARGET Grapnel::client_static)
  add_executable(swing_static swing.c)
  target_link_libraries(swing_static PRIVATE Grapnel::client_static)
endif()
