ashlar_test(interface SOURCES interface.c LIBRARIES setups LABELS quick)

ashlar_test(allocation SOURCES allocation.c LIBRARIES checking ashlar_objects LABELS quick)
foreach(function malloc calloc aligned_alloc free pthread_create)
    target_link_options(test_allocation PRIVATE LINKER:--wrap=${function})
endforeach()
if(TARGET ashlar_cuda)
    add_test(NAME allocation_with_gpus COMMAND test_allocation)
    set_tests_properties(allocation_with_gpus PROPERTIES LABELS "simulator;quick" ENVIRONMENT
        "ASHLAR_GPUS=all;ASHLAR_SIM_GPUS=2;ASHLAR_CUDA_PLUGIN=$<TARGET_FILE:ashlar_cuda_sim>")
endif()

# Sanitizers add threads and memory of their own, which these would count.
if(ASHLAR_SANITIZE)
    return()
endif()

ashlar_test(locks SOURCES locks.c LIBRARIES testing ashlar_objects)
target_link_options(test_locks PRIVATE LINKER:--wrap=process_lock,--wrap=dl_iterate_phdr)

add_library(probes STATIC probes.c)
target_link_libraries(probes PUBLIC setups)
foreach(name affinity limits memory stopping threads)
    ashlar_test(${name} SOURCES ${name}.c LIBRARIES probes)
endforeach()

add_library(process_files INTERFACE)
target_compile_definitions(process_files INTERFACE
    LAPACK_DROP_IN="$<TARGET_FILE:ashlar_lapack>" BLAS_DROP_IN="$<TARGET_FILE:ashlar_blas>"
    CHIP="${PROJECT_SOURCE_DIR}/src/scratchpad/nests/keystone2.json"
    PROFILES="${PROJECT_SOURCE_DIR}/autotune/machines"
    HWLOC="${ASHLAR_HWLOC_LIBRARY}" JANSSON="${ASHLAR_JANSSON_LIBRARY}")
add_dependencies(process_files ashlar_lapack ashlar_blas)

add_library(slow_module MODULE slow_module.c)
ashlar_test(fork_and_exit SOURCES fork_and_exit.c LIBRARIES probes process_files ashlar_headers)
target_compile_definitions(test_fork_and_exit PRIVATE SLOW_MODULE="$<TARGET_FILE:slow_module>")
add_dependencies(test_fork_and_exit slow_module)

ashlar_test(foreign_symbols SOURCES foreign_symbols.c
            LIBRARIES testing process_files ashlar_headers ${CMAKE_DL_LIBS})
ashlar_test(missing_libraries SOURCES missing_libraries.c LIBRARIES probes process_files)
ashlar_test(first_call SOURCES first_call.c LIBRARIES probes process_files
            ENVIRONMENT ASHLAR_PROFILE=none)
set_target_properties(test_foreign_symbols test_missing_libraries test_first_call test_threads
                      PROPERTIES ENABLE_EXPORTS ON)

if(TARGET ashlar_command)
    add_test(NAME faulty_firmware COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/faulty-firmware
                                          $<TARGET_FILE:ashlar_command>)
endif()

add_library(tour STATIC tour.c)
target_link_libraries(tour PUBLIC probes process_files streaming_examples)
ashlar_test(callers SOURCES callers.c LIBRARIES tour)
ashlar_test(thread_locals SOURCES thread_locals.c LIBRARIES tour ENVIRONMENT ASHLAR_NUM_THREADS=3)
if(TARGET ashlar_cuda)
    set(simulator $<TARGET_FILE:ashlar_cuda_sim>)
    target_compile_definitions(test_callers PRIVATE SIMULATOR="${simulator}")
    add_dependencies(test_callers ashlar_cuda_sim)
    foreach(name stopping thread_locals)
        add_test(NAME ${name}_with_gpus COMMAND test_${name})
        set_tests_properties(${name}_with_gpus PROPERTIES LABELS simulator TIMEOUT 600 ENVIRONMENT
            "ASHLAR_NUM_THREADS=3;ASHLAR_GPUS=all;ASHLAR_CUDA_PLUGIN=${simulator}")
    endforeach()
endif()

ashlar_test(unloading SOURCES unloading.c LIBRARIES testing ashlar_headers ${CMAKE_DL_LIBS})
add_library(eager_module MODULE eager_module.c)
target_link_libraries(eager_module PRIVATE ashlar Threads::Threads)
target_compile_definitions(test_unloading PRIVATE LIBRARY="$<TARGET_FILE:ashlar>"
                                                  EAGER_MODULE="$<TARGET_FILE:eager_module>")
add_dependencies(test_unloading eager_module)

find_package(OpenMP COMPONENTS C)
if(TARGET OpenMP::OpenMP_C AND CMAKE_C_COMPILER_ID STREQUAL GNU)
    ashlar_test(openmp SOURCES openmp.c LIBRARIES probes OpenMP::OpenMP_C
                ENVIRONMENT OMP_PROC_BIND=true)
endif()
