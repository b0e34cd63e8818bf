function(mpi_test name labels)
    add_test(NAME ${name} COMMAND ${ARGN})
    set_tests_properties(${name} PROPERTIES LABELS "mpi;${labels}" TIMEOUT 300
                         ENVIRONMENT TSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/open-mpi.tsan)
endfunction()
set(launch ${CMAKE_CURRENT_SOURCE_DIR}/launch)

if(ASHLAR_SANITIZE MATCHES "address|leak")
    add_library(mpi_leak_check OBJECT leak_check.c)
    target_link_libraries(mpi_leak_check PRIVATE MPI::MPI_C)
    link_libraries(mpi_leak_check)
endif()

add_library(cyclic OBJECT cyclic.c)
target_link_libraries(cyclic PUBLIC checking setups ashlar_mpi)
add_executable(test_mpi failures.c main.c resources.c results.c)
target_link_libraries(test_mpi PRIVATE cyclic)
set_target_properties(test_mpi PROPERTIES ENABLE_EXPORTS ON)

# The last has trees of two levels down its columns.
foreach(grid 1x1 1x2 2x1 2x2 1x3 5x1)
    string(REPLACE x ";" sides ${grid})
    string(REPLACE x "*" count ${grid})
    math(EXPR count ${count})
    mpi_test(mpi_${grid} quick ${launch} ${count} $<TARGET_FILE:test_mpi> ${sides} host)
    if(TARGET ashlar_cuda_sim AND count LESS 5)
        mpi_test(mpi_${grid}_gpus "simulator;quick" ${launch} ${count} -x ASHLAR_SIM_GPUS=3
                 -x ASHLAR_CUDA_PLUGIN=$<TARGET_FILE:ashlar_cuda_sim> $<TARGET_FILE:test_mpi> ${sides} gpus)
    endif()
endforeach()
set_tests_properties(mpi_5x1 PROPERTIES COST 15)

add_executable(test_mpi_single single.c)
target_link_libraries(test_mpi_single PRIVATE ashlar_mpi ${CMAKE_DL_LIBS})
mpi_test(mpi_single quick ${launch} 1 $<TARGET_FILE:test_mpi_single>)

if(TARGET ashlar_cuda_sim)
    mpi_test(mpi_single_gpus "simulator;quick" ${launch} 2
             -x ASHLAR_CUDA_PLUGIN=$<TARGET_FILE:ashlar_cuda_sim> $<TARGET_FILE:test_mpi_single>)
    add_executable(test_mpi_cards cards.c)
    target_link_libraries(test_mpi_cards PRIVATE ashlar_mpi)
    foreach(case apart together overlapping)
        mpi_test(mpi_cards_${case} "simulator;quick" ${launch} 2
                 -x ASHLAR_CUDA_PLUGIN=$<TARGET_FILE:ashlar_cuda_sim> $<TARGET_FILE:test_mpi_cards> ${case})
    endforeach()
endif()

add_executable(example_mpi_solve ${PROJECT_SOURCE_DIR}/examples/mpi/solve.c)
target_link_libraries(example_mpi_solve PRIVATE ashlar_mpi m)
mpi_test(mpi_example quick ${launch} 3 $<TARGET_FILE:example_mpi_solve>)
if(TARGET ashlar-mpi-bench)
    mpi_test(mpi_bench "" ${launch} 2 $<TARGET_FILE:ashlar-mpi-bench> weak qr 100 16)
endif()

if(TARGET ashlar_mpi_fortran AND TARGET MPI::MPI_Fortran)
    add_executable(test_mpi_fortran module.f90)
    target_link_libraries(test_mpi_fortran PRIVATE ashlar_mpi_fortran MPI::MPI_Fortran)
    mpi_test(mpi_fortran "" ${launch} 4 $<TARGET_FILE:test_mpi_fortran>)
endif()

if(SCALAPACK_LIBRARY)
    add_executable(test_scalapack drop_in.c)
    target_link_libraries(test_scalapack PRIVATE cyclic ashlar_scalapack ${SCALAPACK_LIBRARY}
                                                 ${CMAKE_DL_LIBS})
    target_compile_definitions(test_scalapack PRIVATE REAL_SCALAPACK="${SCALAPACK_LIBRARY}")
    mpi_test(scalapack quick ${launch} 4 $<TARGET_FILE:test_scalapack>)
endif()

# A program, its ScaLAPACK and that library's MPI, which the program does not link itself.
if(NOT ASHLAR_SANITIZE)
    add_library(mock_mpi SHARED other_mpi/mpi.c)
    add_library(mock_scalapack SHARED other_mpi/scalapack.c)
    target_link_libraries(mock_scalapack PRIVATE mock_mpi)
    add_executable(other_mpi_client other_mpi/client.c)
    target_link_libraries(other_mpi_client PRIVATE mock_scalapack)
    add_dependencies(other_mpi_client ashlar_scalapack)
    mpi_test(scalapack_other_mpi "" env LD_PRELOAD=$<TARGET_FILE:ashlar_scalapack>
             $<TARGET_FILE:other_mpi_client>)
    set_tests_properties(scalapack_other_mpi PROPERTIES PASS_REGULAR_EXPRESSION
                         "^ashlar: warning: the program's MPI is not[^\n]*\ninfo 7 7\n$")
endif()

find_path(SCALAPACK_TESTS xdllt PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/scalapack/openmpi-tests)
if(SCALAPACK_TESTS AND NOT ASHLAR_SANITIZE)
    mpi_test(scalapack_suite "" ${CMAKE_CURRENT_SOURCE_DIR}/scalapack-suite ${SCALAPACK_TESTS}
             $<TARGET_FILE:ashlar_scalapack>)
endif()
