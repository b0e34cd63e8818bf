add_library(level3_cases STATIC cases.c)
target_link_libraries(level3_cases PUBLIC checking ashlar)

foreach(name failures level3 model semirings strict strips transfers)
    ashlar_test(scratchpad_${name} SOURCES ${name}.c LIBRARIES level3_cases LABELS quick
                ENVIRONMENT OPENBLAS_NUM_THREADS=1)
endforeach()
ashlar_test(scratchpad_percolation SOURCES percolation.c LIBRARIES testing ashlar_objects
            LABELS quick)

if(TARGET ashlar_cuda)
    ashlar_test(scratchpad_gpu SOURCES gpu.c LIBRARIES level3_cases setups
                LABELS gpu simulator quick
                ENVIRONMENT OPENBLAS_NUM_THREADS=1 ASHLAR_SIM_GPUS=1
                            ASHLAR_CUDA_PLUGIN=$<TARGET_FILE:ashlar_cuda_sim>)
    add_dependencies(test_scratchpad_gpu ashlar_cuda_sim)
endif()
