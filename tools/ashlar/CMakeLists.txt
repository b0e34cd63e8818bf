# Everything but the subcommands, so that tests can link it. No BLAS: loading OpenBLAS starts its
# threads, which a run on the native kernels must not pay for.
add_library(ashlar_command_parts STATIC
    backward_error.c equilibrate.c factorization.c failure.c geometric_scaling.c input_file.c
    matrix.c matrix_market_read.c matrix_market_write.c memory_limit.c output_file.c progress.c
    refinement.c report.c solver.c)
target_include_directories(ashlar_command_parts PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(ashlar_command_parts PUBLIC ashlar::ashlar ashlar_headers m)

add_executable(ashlar_command main.c arguments.c demo.c info.c predict.c results.c scale.c
    scaling_csv.c scaling_plot.c scaling_run.c solve.c tune.c)
set_target_properties(ashlar_command PROPERTIES OUTPUT_NAME ashlar)
target_link_libraries(ashlar_command PRIVATE ashlar_tuner)

file(RELATIVE_PATH library_folder ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(ashlar_command PROPERTIES INSTALL_RPATH $ORIGIN/${library_folder})
if(ASHLAR_INSTALL)
    install(TARGETS ashlar_command)
endif()
