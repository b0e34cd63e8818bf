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

add_library(probes STATIC probes.c)
target_link_libraries(probes PUBLIC setups)
ashlar_test(threads SOURCES threads.c LIBRARIES probes)
ashlar_test(memory SOURCES memory.c LIBRARIES probes)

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
