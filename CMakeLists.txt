cmake_minimum_required(VERSION 3.21)
project(Grapnel VERSION 0.1.0 LANGUAGES C)

# The server needs Linux, and a game that takes Grapnel in wants only the library.
if(PROJECT_IS_TOP_LEVEL AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
  set(client_only OFF)
else()
  set(client_only ON)
endif()
option(GRAPNEL_CLIENT_ONLY "Build only the client library, which needs just ENet and libsodium" ${client_only})
option(GRAPNEL_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(GRAPNEL_WERROR "Treat warnings as errors" OFF)
option(GRAPNEL_BUNDLE "Build ENet and libsodium into the library, from the sources at a Debian mirror" OFF)
set(GRAPNEL_GODOT "" CACHE FILEPATH "Godot 4.6 or later, to build the Godot addon with")
set(GRAPNEL_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endif()

# Prediction needs the same bits on every machine, and a fused multiply-add rounds differently.
# Mechanics lay their own structs over an entity's bytes and a tuning's values, which strict aliasing forbids.
# Asserts stay on in a release: they guard our own bugs, and none is on a costly path.
if(MSVC)
  set(CMAKE_C_FLAGS_RELEASE "/O2")
  add_compile_options(/fp:precise /utf-8 $<$<C_COMPILER_ID:Clang>:/clang:-ffp-contract=off>)
  add_compile_definitions(_CRT_SECURE_NO_WARNINGS)
else()
  set(CMAKE_C_FLAGS_RELEASE "-O3 -g1")
  add_compile_options(-fno-fast-math -ffp-contract=off -fno-math-errno -fno-strict-aliasing)
  add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wvla
                      -Wno-missing-field-initializers -Wstrict-prototypes -Wmissing-prototypes -Wformat=2
                      $<$<BOOL:${GRAPNEL_WERROR}>:-Werror>)
endif()
if(MINGW) # its isfinite and isnan trip this one
  add_compile_options(-Wno-float-conversion)
endif()
add_compile_definitions(GRAPNEL_VERSION="${PROJECT_VERSION}")
if(GRAPNEL_SANITIZE)
  add_compile_options(-fsanitize=${GRAPNEL_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${GRAPNEL_SANITIZE})
endif()

include(GNUInstallDirs)
if(NOT WIN32)
  find_package(PkgConfig REQUIRED)
endif()

if(NOT GRAPNEL_CLIENT_ONLY) # for Draco alone, so the programs are still linked as C, with C's flags
  enable_language(CXX)
  set(CMAKE_CXX_LINKER_PREFERENCE_PROPAGATES OFF)
endif()

# The target's sources can include each file as NAME.inc, which lists its bytes.
function(embed_files target)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  foreach(file ${ARGN})
    cmake_path(GET file FILENAME name)
    file(READ ${file} digits HEX)
    string(REGEX REPLACE ".." "0x\\0," bytes ${digits})
    file(CONFIGURE OUTPUT ${name}.inc CONTENT "${bytes}\n")
  endforeach()
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

# Where this machine's Debian mirror keeps source archives. It is empty elsewhere.
execute_process(COMMAND apt-get indextargets --no-release-info --format "$(REPO_URI)" OUTPUT_VARIABLE mirrors
                ERROR_QUIET)
set(debian_pool "")
if(mirrors MATCHES "(https?://[^\n]*/debian/)\n")
  set(debian_pool ${CMAKE_MATCH_1}pool/main)
endif()
if(POLICY CMP0135)
  cmake_policy(SET CMP0135 NEW)
endif()
include(FetchContent)

# Each layer exports only its own folder as an include path, so a target can reach no more than it links.
add_subdirectory(shared)
add_subdirectory(protocol)
if(GRAPNEL_CLIENT_ONLY)
  add_subdirectory(client_sim/sdk)
  if(GRAPNEL_GODOT)
    add_subdirectory(client_sim/godot)
  endif()
  return()
endif()
add_subdirectory(server)
add_subdirectory(client_sim)
if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(deploy)
endif()

if(GRAPNEL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
