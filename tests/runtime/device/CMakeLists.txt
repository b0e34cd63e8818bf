set(jobs job_runs.c jobs.c jobs/cholesky.c jobs/lu.c jobs/qr.c)
ashlar_test(devices SOURCES arrays.c batches.c faults.c integers.c main.c memory.c panels.c
                            ${jobs} schedule.c special_values.c
            LIBRARIES suites LABELS gpu simulator quick COST 100
            ENVIRONMENT OPENBLAS_NUM_THREADS=1 ASHLAR_CUDA_PLUGIN=$<TARGET_FILE:ashlar_cuda_sim>)

# What a process does once, or to all its GPUs.
ashlar_test(cuda_process SOURCES process.c ${jobs}
            LIBRARIES suites ashlar_cuda_sim LABELS simulator quick
            ENVIRONMENT OPENBLAS_NUM_THREADS=1 ASHLAR_CUDA_PLUGIN=$<TARGET_FILE:ashlar_cuda_sim>)

add_library(stalling_plugin MODULE stalling_plugin.c)
target_include_directories(stalling_plugin PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(stalling_plugin PRIVATE ashlar_headers ${CMAKE_DL_LIBS})
target_compile_definitions(stalling_plugin PRIVATE SIMULATOR="$<TARGET_FILE:ashlar_cuda_sim>")
ashlar_test(acceptance SOURCES acceptance.c
            LIBRARIES checking setups LABELS simulator quick
            ENVIRONMENT OPENBLAS_NUM_THREADS=1 ASHLAR_SIM_GPUS=2
                        ASHLAR_CUDA_PLUGIN=$<TARGET_FILE:stalling_plugin>)
add_dependencies(test_acceptance stalling_plugin ashlar_cuda_sim)

set(miscomputing OPENBLAS_NUM_THREADS=1 ASHLAR_CUDA_PLUGIN=$<TARGET_FILE:ashlar_cuda_sim>
                 ASHLAR_SIM_MISCOMPUTE=1 ASHLAR_GPU_PRODUCTS=integer)
add_test(NAME devices_miscomputing COMMAND test_devices every_routine_takes_*)
set_tests_properties(devices_miscomputing PROPERTIES LABELS simulator ENVIRONMENT "${miscomputing}")
if(TARGET ashlar_command)
    add_test(NAME info_miscomputing COMMAND ashlar_command info)
    set_tests_properties(info_miscomputing PROPERTIES LABELS simulator ENVIRONMENT "${miscomputing}"
                         PASS_REGULAR_EXPRESSION "panels left off, integers left off, batches left off: a wrong answer")
endif()
