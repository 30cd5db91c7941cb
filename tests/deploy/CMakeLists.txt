# What deploy/ ships and ./dev runs, against the programs as they are built.
foreach(name agones_manifests debian_package debian_scripts dev_run monitoring)
  add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh ${PROJECT_BINARY_DIR})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300 SKIP_RETURN_CODE 77)
endforeach()
