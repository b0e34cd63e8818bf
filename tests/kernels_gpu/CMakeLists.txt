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
add_simulated_kernels(test_cuda_teeth flawed.cu)

# Each of these settings stops test_cuda_driver at its first call, with a message of its own.
function(simulator_setting_test name setting message)
    add_test(NAME cuda_${name} COMMAND test_cuda_driver)
    set_tests_properties(cuda_${name} PROPERTIES LABELS simulator ENVIRONMENT "${two_gpus};${setting}"
                                                 PASS_REGULAR_EXPRESSION "${message}")
endfunction()
simulator_setting_test(no_driver ASHLAR_SIM_GPUS=0 "cudaGetDeviceCount: .*error 35")
simulator_setting_test(fail_at ASHLAR_SIM_FAIL_AT=1 "cudaGetDeviceCount: a simulated fault")

add_library(forgetful_plugin MODULE forgetful_plugin.c)
target_link_libraries(forgetful_plugin PRIVATE ashlar_headers ${CMAKE_DL_LIBS})
target_compile_definitions(forgetful_plugin PRIVATE SIMULATOR="$<TARGET_FILE:ashlar_cuda_sim>")
target_link_options(forgetful_plugin PRIVATE LINKER:-Bsymbolic) # both plug-ins export one name
ashlar_test(cuda_missing_waits SOURCES missing_waits.c
            LIBRARIES cuda_rig ashlar ashlar_cuda_sim LABELS simulator
            ENVIRONMENT ASHLAR_CUDA_PLUGIN=$<TARGET_FILE:forgetful_plugin>)
add_dependencies(test_cuda_missing_waits forgetful_plugin)

if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 13)
    add_subdirectory(${PROJECT_SOURCE_DIR}/bench/gpu ${PROJECT_BINARY_DIR}/bench/gpu)
    if(NOT ASHLAR_SANITIZE AND NOT opened_libraries MATCHES "/")
        add_test(NAME gpu_check_bundle COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/rehearse-bundle
                                               ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
        set_tests_properties(gpu_check_bundle PROPERTIES LABELS simulator TIMEOUT 900)
    endif()
endif()
