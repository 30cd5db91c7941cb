add_library(grapnel_scenario STATIC scenario.c playback.c local_mode.c trace.c recording.c chart.c plot.c
            plot_scenery.c)
target_include_directories(grapnel_scenario PUBLIC ..)
target_link_libraries(grapnel_scenario PUBLIC grapnel_common)

add_executable(grapnel-sim main.c level_report.c level_ways.c new_game.c level_compile.c annotations.c test_api.c test_rig.c
               test_runner.c)
target_link_libraries(grapnel-sim PRIVATE grapnel_scenario grapnel_fake)
install(TARGETS grapnel-sim)
