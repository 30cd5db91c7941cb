# Run at build time, in the build tree. Being offline is no failure: without the stamp, the next build tries again.
file(SHA256 ${SOURCE}/package-lock.json wanted)
if(NOT EXISTS node_modules/.installed-${wanted})
  file(COPY ${SOURCE}/package.json ${SOURCE}/package-lock.json DESTINATION .)
  execute_process(COMMAND ${NPM} ci --omit=dev --ignore-scripts --prefer-offline --no-audit --no-fund
                          --fetch-retries=0 --fetch-timeout=30000
                  RESULT_VARIABLE failed OUTPUT_QUIET ERROR_VARIABLE why)
  if(failed)
    message(WARNING "The web pages are not built, because npm could not fetch three, esbuild and the rest:\n${why}")
    return()
  endif()
  file(TOUCH node_modules/.installed-${wanted})
endif()

execute_process(COMMAND ${NODE} ${SOURCE}/build.js ${OUT} COMMAND_ERROR_IS_FATAL ANY)
file(COPY grapnel.wasm ${OUT}/../../lua-license.txt DESTINATION ${OUT}/web)
file(TOUCH pages.stamp)
