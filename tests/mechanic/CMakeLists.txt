# The test gets dash.c, and a copy of stock.c with one more line, which the linker takes before the library's own.
set(stock ${PROJECT_SOURCE_DIR}/shared/mechanics/stock.c)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${stock})
file(READ ${stock} text)
string(REPLACE "    return ruleset;" "    ADD(DASH_MECHANIC);\n    return ruleset;" text "${text}")
file(CONFIGURE OUTPUT stock.c CONTENT "@text@" @ONLY)
target_sources(mechanic_test PRIVATE dash.c ${CMAKE_CURRENT_BINARY_DIR}/stock.c)

if(NOT GRAPNEL_SANITIZE)
  add_test(NAME state_fields COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/state_fields.py ${CMAKE_C_COMPILER})
endif()
