cmake_minimum_required(VERSION 3.21)
project(Grapnel VERSION 0.1.0 LANGUAGES C)

option(GRAPNEL_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(GRAPNEL_WERROR "Treat warnings as errors" OFF)
set(GRAPNEL_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
# Asserts stay on: they guard our own bugs, and none is on a costly path.
set(CMAKE_C_FLAGS_RELEASE "-O3 -g1")
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# A fused multiply-add rounds differently, and prediction needs the same bits on every machine.
add_compile_options(-ffp-contract=off -fno-math-errno)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wvla
                    -Wno-missing-field-initializers -Wstrict-prototypes -Wmissing-prototypes -Wformat=2)
add_compile_definitions(GRAPNEL_VERSION="${PROJECT_VERSION}")
if(GRAPNEL_WERROR)
  add_compile_options(-Werror)
endif()
if(GRAPNEL_SANITIZE)
  add_compile_options(-fsanitize=${GRAPNEL_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${GRAPNEL_SANITIZE})
endif()

include(GNUInstallDirs)
find_package(PkgConfig REQUIRED)

# Each layer exports only its own folder as an include path, so a target can reach no more than it links.
add_subdirectory(shared)
add_subdirectory(protocol)
add_subdirectory(server)
add_subdirectory(client_sim)

if(GRAPNEL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
