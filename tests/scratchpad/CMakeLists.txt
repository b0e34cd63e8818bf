add_library(level3_cases STATIC products/cases.c)
target_link_libraries(level3_cases PUBLIC checking ashlar)

foreach(path products/failures products/level3 products/model products/semirings products/slabs
             products/own_default products/short_path dma/strict dma/transfers)
    cmake_path(GET path FILENAME name)
    ashlar_test(scratchpad_${name} SOURCES ${path}.c LIBRARIES level3_cases LABELS quick
                ENVIRONMENT OPENBLAS_NUM_THREADS=1)
endforeach()
ashlar_test(scratchpad_percolation SOURCES products/percolation.c LIBRARIES testing ashlar_objects
            LABELS quick)

if(TARGET ashlar_cuda)
    ashlar_test(scratchpad_gpu SOURCES dma/gpu.c LIBRARIES level3_cases setups
                LABELS gpu simulator quick
                ENVIRONMENT OPENBLAS_NUM_THREADS=1 ASHLAR_SIM_GPUS=1
                            ASHLAR_CUDA_PLUGIN=$<TARGET_FILE:ashlar_cuda_sim>)
    add_dependencies(test_scratchpad_gpu ashlar_cuda_sim)
endif()
