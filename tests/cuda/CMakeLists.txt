add_subdirectory(sim)

add_library(cuda_rig STATIC rig.c)
target_include_directories(cuda_rig PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(cuda_rig PUBLIC ashlar_headers PkgConfig::CMOCKA Threads::Threads
                                      ${CMAKE_DL_LIBS})
add_dependencies(cuda_rig ashlar_cuda_sim)

set(two_gpus ASHLAR_CUDA_PLUGIN=$<TARGET_FILE:ashlar_cuda_sim> ASHLAR_SIM_GPUS=2)

# These take any plug-in, so scripts/gpu-check runs them on a real card too.
foreach(name driver primitives)
    ashlar_test(cuda_${name} SOURCES ${name}.c LIBRARIES cuda_rig
                LABELS gpu simulator quick ENVIRONMENT ${two_gpus})
endforeach()

foreach(name faults teeth)
    ashlar_test(cuda_${name} SOURCES ${name}.c LIBRARIES cuda_rig ashlar_cuda_sim
                LABELS simulator quick ENVIRONMENT ${two_gpus})
endforeach()
