# ashlar_products is what scripts/run builds: every program and library that `cmake --install` needs,
# without the tests, examples and benchmarks.
add_custom_target(ashlar_products)
foreach(target ashlar ashlar_static ashlar_cuda ashlar_lapack ashlar_lapack64 ashlar_blas
               ashlar_fortran ashlar_fortran_static ashlar_mpi ashlar_mpi_fortran ashlar_scalapack
               ashlar_command ashlar-translate)
    if(TARGET ${target})
        add_dependencies(ashlar_products ${target})
    endif()
endforeach()
