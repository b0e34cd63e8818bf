ashlar_test(devices SOURCES arrays.c faults.c integers.c job_runs.c jobs.c main.c memory.c panels.c
                            schedule.c
            LIBRARIES suites LABELS gpu simulator quick
            ENVIRONMENT OPENBLAS_NUM_THREADS=1 ASHLAR_CUDA_PLUGIN=$<TARGET_FILE:ashlar_cuda_sim>)

# What a process does once, or to all its GPUs.
ashlar_test(cuda_process SOURCES process.c job_runs.c jobs.c
            LIBRARIES suites ashlar_cuda_sim LABELS simulator quick
            ENVIRONMENT OPENBLAS_NUM_THREADS=1 ASHLAR_CUDA_PLUGIN=$<TARGET_FILE:ashlar_cuda_sim>)
