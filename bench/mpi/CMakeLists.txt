add_executable(ashlar-mpi-bench main.c trial.c)
target_link_libraries(ashlar-mpi-bench PRIVATE ashlar_mpi ashlar_residual ${SCALAPACK_LIBRARY}
                                               ${CMAKE_DL_LIBS})
