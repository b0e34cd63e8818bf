ashlar_test(devices SOURCES arrays.c faults.c job_runs.c jobs.c main.c memory.c schedule.c
            LIBRARIES suites LABELS gpu simulator quick
            ENVIRONMENT OPENBLAS_NUM_THREADS=1 ASHLAR_CUDA_PLUGIN=$<TARGET_FILE:ashlar_cuda_sim>)
