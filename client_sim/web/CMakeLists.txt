# The game page and the operator's page. The server needs neither, so a missing tool is only a warning.
find_program(GRAPNEL_NODE NAMES node nodejs)
find_program(GRAPNEL_NPM npm)
find_program(GRAPNEL_WASM_CC clang)
set(GRAPNEL_WASM_FLAGS "" CACHE STRING "More flags for clang, such as --sysroot=/opt/wasi-sdk/share/wasi-sysroot")
separate_arguments(extra_flags UNIX_COMMAND "${GRAPNEL_WASM_FLAGS}")
set(wasm_cc ${GRAPNEL_WASM_CC} --target=wasm32-wasi ${extra_flags})

set(missing "")
if(GRAPNEL_NODE)
  execute_process(COMMAND ${GRAPNEL_NODE} -p process.versions.node OUTPUT_VARIABLE node_version ERROR_QUIET
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
if(NOT GRAPNEL_NPM OR NOT node_version VERSION_GREATER_EQUAL 18)
  list(APPEND missing "Node 18 or later with npm (Debian: nodejs npm)")
endif()
file(CONFIGURE OUTPUT probe.c CONTENT "#include <stdlib.h>\nint main(void) { return 0; }\n")
execute_process(COMMAND ${wasm_cc} probe.c -o probe.wasm WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}
                RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
if(failed)
  list(APPEND missing "clang for wasm32-wasi (Debian: clang lld wasi-libc libclang-rt-14-dev-wasm32)")
endif()
if(missing)
  list(JOIN missing ", and " missing)
  message(WARNING "The web pages are not built. They need ${missing}. -DGRAPNEL_WEB=OFF silences this.")
  return()
endif()

# The very sources of the native client, with its flags for arithmetic.
set(sources ${CMAKE_CURRENT_SOURCE_DIR}/wasm/shell.c)
foreach(target grapnel_engine grapnel_mechanics grapnel_script grapnel_protocol grapnel_room grapnel_client_core)
  get_target_property(listed ${target} SOURCES)
  get_target_property(folder ${target} SOURCE_DIR)
  foreach(source ${listed})
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${folder})
    list(APPEND sources ${source})
  endforeach()
endforeach()
set(includes shared shared/engine shared/script/wasm protocol client_sim/sdk client_sim/sdk/include)
list(TRANSFORM includes PREPEND -I${PROJECT_SOURCE_DIR}/)
list(APPEND includes -isystem ${GRAPNEL_LUA_DIR})
set(objects "")
foreach(source ${sources})
  cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE name)
  string(MAKE_C_IDENTIFIER ${name} name)
  set(object ${CMAKE_CURRENT_BINARY_DIR}/${name}.o)
  add_custom_command(OUTPUT ${object} DEPENDS ${source} DEPFILE ${object}.d VERBATIM
                     COMMAND ${CMAKE_C_COMPILER_LAUNCHER} ${wasm_cc} -std=c11 -O2 -ffp-contract=off -fno-math-errno
                             -fno-strict-aliasing -DGRAPNEL_VERSION="${PROJECT_VERSION}" -Wall -Wextra
                             -Wno-missing-field-initializers ${includes} -MD -MF ${object}.d
                             -c ${source} -o ${object})
  list(APPEND objects ${object})
endforeach()

# It exports what the page declares, so a name that the core lacks fails here and not in a browser.
set(declarations ${CMAKE_CURRENT_SOURCE_DIR}/src/core/instance.ts)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${declarations})
file(READ ${declarations} text)
string(REGEX MATCHALL "gn_[a-z_]+" exports "${text}")
list(APPEND exports malloc free)
list(TRANSFORM exports PREPEND -Wl,--export=)
add_custom_command(OUTPUT grapnel.wasm DEPENDS ${objects} ${declarations} VERBATIM
                   COMMAND ${wasm_cc} -mexec-model=reactor ${objects} ${exports} -o grapnel.wasm
                           -Wl,--strip-all,--stack-first,-z,stack-size=1048576)

set(out ${PROJECT_BINARY_DIR}/share/grapnel)
file(GLOB_RECURSE page_sources CONFIGURE_DEPENDS src/* pages/*)
add_custom_command(OUTPUT pages.stamp VERBATIM
                   DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/grapnel.wasm ${page_sources} build.js bundle.cmake
                           package-lock.json tsconfig.json
                   COMMAND ${CMAKE_COMMAND} -DSOURCE=${CMAKE_CURRENT_SOURCE_DIR} -DOUT=${out}
                           -DNODE=${GRAPNEL_NODE} -DNPM=${GRAPNEL_NPM} -P ${CMAKE_CURRENT_SOURCE_DIR}/bundle.cmake)
add_custom_target(web_pages ALL DEPENDS pages.stamp)

foreach(page web operator)
  install(DIRECTORY ${out}/${page} DESTINATION ${CMAKE_INSTALL_DATADIR}/grapnel OPTIONAL)
endforeach()
