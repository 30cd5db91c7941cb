add_library(grapnel_scenario STATIC scenario.c playback.c trace.c recording.c chart.c plot.c plot_scenery.c)
target_include_directories(grapnel_scenario PUBLIC ..)
target_link_libraries(grapnel_scenario PUBLIC grapnel_import)

add_executable(grapnel-sim main.c level_report.c level_compile.c)
target_link_libraries(grapnel-sim PRIVATE grapnel_scenario grapnel_protocol)
install(TARGETS grapnel-sim)
