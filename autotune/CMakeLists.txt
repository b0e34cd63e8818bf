# The tuner, and the timed trials that the scaling runs and the predictor share with it.
add_library(ashlar_tuner STATIC gpu_search.c host_search.c probe.c race.c table_write.c tuner.c
                                trials/trial.c trials/watch.c trials/workload.c)
target_link_libraries(ashlar_tuner PUBLIC ashlar_residual ashlar_tools_common PkgConfig::JANSSON)

if(ASHLAR_INSTALL)
    install(DIRECTORY machines DESTINATION ${CMAKE_INSTALL_DATADIR}/ashlar)
    install(PROGRAMS ashlar-tune-site TYPE BIN)
endif()
