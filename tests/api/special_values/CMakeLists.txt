# The reference libraries come first, so that their symbols win over the machine's own BLAS.
set(libraries /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE})
find_file(ASHLAR_REFERENCE_BLAS libblas.so.3 PATHS ${libraries}/blas NO_DEFAULT_PATH)
find_file(ASHLAR_REFERENCE_LAPACK liblapack.so.3 PATHS ${libraries}/lapack NO_DEFAULT_PATH)
if(NOT ASHLAR_REFERENCE_BLAS OR NOT ASHLAR_REFERENCE_LAPACK)
    message(STATUS "Ashlar: reference BLAS and LAPACK (libblas3, liblapack3) were not found")
    return()
endif()

ashlar_test(special_values SOURCES blas.c lapack.c reference.c LABELS quick
            LIBRARIES -Wl,--no-as-needed ${ASHLAR_REFERENCE_BLAS} ${ASHLAR_REFERENCE_LAPACK}
                      level3_cases setups
            ENVIRONMENT OPENBLAS_NUM_THREADS=1)

if(TARGET ashlar_cuda)
    add_test(NAME special_values_gpus COMMAND test_special_values gpus)
    set_tests_properties(special_values_gpus PROPERTIES LABELS simulator TIMEOUT 600 ENVIRONMENT
        "OPENBLAS_NUM_THREADS=1;ASHLAR_SIM_GPUS=2;ASHLAR_CUDA_PLUGIN=$<TARGET_FILE:ashlar_cuda_sim>")
endif()
