# The tuner, and the timed trials that the scaling runs and the predictor share with it.
add_library(ashlar_tuner STATIC gpu_search.c host_search.c probe.c race.c table_write.c trial.c
                                tuner.c watch.c workload.c)
target_include_directories(ashlar_tuner PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(ashlar_tuner PUBLIC ashlar_command_parts ashlar_headers PkgConfig::JANSSON)

if(ASHLAR_INSTALL)
    install(DIRECTORY machines DESTINATION ${CMAKE_INSTALL_DATADIR}/ashlar)
    install(PROGRAMS ashlar-tune-site TYPE BIN)
endif()
