set(threads OPENBLAS_NUM_THREADS=1 ASHLAR_NUM_THREADS=2)

add_library(lapack_calls STATIC calls.c)
target_link_libraries(lapack_calls PUBLIC checking ${CMAKE_DL_LIBS})
ashlar_test(drop_in SOURCES contract.c LIBRARIES ashlar_lapack ashlar lapack_calls LABELS quick
            ENVIRONMENT ${threads} ASHLAR_TILE=8)
ashlar_test(drop_in_own_default SOURCES own_default.c LIBRARIES ashlar_blas level3_cases LABELS quick
            ENVIRONMENT ${threads})

# The rest preloads the drop-in, which would put it before a sanitizer's runtime.
if(ASHLAR_SANITIZE)
    return()
endif()

set(drop_in $<TARGET_FILE:ashlar_lapack>)
if(TARGET ashlar_cuda)
    set(simulator_label simulator)
    set(simulator_file $<TARGET_FILE:ashlar_cuda_sim>)
    set(simulator ASHLAR_SIM_GPUS=2 ASHLAR_CUDA_PLUGIN=${simulator_file})
endif()

add_executable(drop_in_client client.c)
target_link_libraries(drop_in_client PRIVATE lapack_calls)
add_executable(wide_client client.c calls.c)
target_compile_definitions(wide_client PRIVATE WIDE_INTEGERS)
target_link_libraries(wide_client PRIVATE checking ${CMAKE_DL_LIBS})
foreach(copy 1 2)
    add_library(own_library_${copy} SHARED own_library.c)
    add_library(own_module_${copy} MODULE own_module.c)
    target_include_directories(own_library_${copy} PUBLIC ..)
    target_link_libraries(own_module_${copy} PRIVATE own_library_${copy})
endforeach()
add_library(mock_ilp64_blas SHARED ilp64_blas.c)
target_compile_options(mock_ilp64_blas PRIVATE -Wno-missing-prototypes)
add_executable(ilp64_client ilp64_client.c)
add_library(wide_module MODULE ilp64_client.c)
add_executable(module_host module_host.c)
target_link_libraries(ilp64_client PRIVATE mock_ilp64_blas)
target_link_libraries(wide_module PRIVATE mock_ilp64_blas)
target_link_libraries(module_host PRIVATE ${CMAKE_DL_LIBS})
add_library(mock_no_memory MODULE no_memory.c)
ashlar_test(drop_in_processes SOURCES processes.c LIBRARIES testing ashlar ${CMAKE_DL_LIBS}
            LABELS ${simulator_label}
            ENVIRONMENT ${threads} ASHLAR_GPUS=none ${simulator})
target_compile_definitions(test_drop_in_processes PRIVATE
    DROP_IN="${drop_in}" CLIENT="$<TARGET_FILE:drop_in_client>"
    BLAS_DROP_IN="$<TARGET_FILE:ashlar_blas>" ILP64_CLIENT="$<TARGET_FILE:ilp64_client>"
    MODULE_HOST="$<TARGET_FILE:module_host>" ILP64_MODULE="$<TARGET_FILE:wide_module>"
    DROP_IN_64="$<TARGET_FILE:ashlar_lapack64>" WIDE_CLIENT="$<TARGET_FILE:wide_client>"
    OWN_MODULE_1="$<TARGET_FILE:own_module_1>" OWN_MODULE_2="$<TARGET_FILE:own_module_2>"
    ILP64_BLAS="$<TARGET_FILE:mock_ilp64_blas>" NO_MEMORY="$<TARGET_FILE:mock_no_memory>")
add_dependencies(test_drop_in_processes ashlar_lapack ashlar_blas drop_in_client mock_no_memory
                 ilp64_client module_host wide_module ashlar_lapack64 wide_client own_module_1
                 own_module_2)

add_executable(blas_client blas_client.c)
target_link_libraries(blas_client PRIVATE LAPACK::LAPACK)
add_test(NAME blas_drop_in_settings
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/blas-settings $<TARGET_FILE:blas_client>
                 $<TARGET_FILE:ashlar_blas> $<TARGET_FILE:mock_no_memory>
                 ${simulator_file})

if(TARGET ashlar_command)
    add_test(NAME drop_in_runner
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/runner $<TARGET_FILE:ashlar_command>
                     $<TARGET_FILE_DIR:ashlar> $<TARGET_FILE:drop_in_client>
                     $<TARGET_FILE:wide_client> $<TARGET_FILE:mock_ilp64_blas>
                     $<TARGET_FILE:blas_client>)
    set_tests_properties(drop_in_runner PROPERTIES TIMEOUT 120)
endif()

find_path(ASHLAR_BLAS_TESTS xblat3d PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/blas
          DOC "The folder of BLAS's own test programs")

# The programs take orders up to 65. In 32 KiB the largest is several blocks in every direction.
function(blas_suite dma place labels)
    add_test(NAME blas_suite_${dma} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/blas-suite
             ${ASHLAR_BLAS_TESTS} $<TARGET_FILE:ashlar_blas> ${place} 2 65)
    set_tests_properties(blas_suite_${dma} PROPERTIES LABELS "${labels}" TIMEOUT 600
                         ENVIRONMENT "${threads};ASHLAR_DMA=${dma};${ARGN}")
endfunction()

if(ASHLAR_BLAS_TESTS)
    blas_suite(direct host blas_suite)
    foreach(dma memcpy threads strict)
        blas_suite(${dma} host blas_suite ASHLAR_SCRATCHPAD=32K)
    endforeach()
    set_tests_properties(blas_suite_threads PROPERTIES COST 15)
    if(simulator)
        blas_suite(cuda gpus "blas_suite;simulator" ASHLAR_SCRATCHPAD=96K ${simulator})
    endif()
else()
    message(STATUS "Ashlar: BLAS's test programs (libblas-test) were not found")
endif()

find_path(ASHLAR_LAPACK_TESTS xlintstd PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/lapack
          DOC "The folder of LAPACK's own test programs")
if(NOT ASHLAR_LAPACK_TESTS)
    message(STATUS "Ashlar: LAPACK's test programs (liblapack-test) were not found")
    return()
endif()

# The variables of the run follow the labels.
function(lapack_suite name place labels)
    add_test(NAME lapack_suite_${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/lapack-suite
                                               ${ASHLAR_LAPACK_TESTS} ${drop_in} ${place})
    set_tests_properties(lapack_suite_${name} PROPERTIES LABELS "${labels}" TIMEOUT 600
                         ENVIRONMENT "${threads};${ARGN}")
endfunction()

lapack_suite(direct host lapack_suite ASHLAR_GPUS=none)
lapack_suite(host host lapack_suite ASHLAR_GPUS=none ASHLAR_TILE=8)
lapack_suite(blas host lapack_suite ASHLAR_GPUS=none ASHLAR_TILE=8 ASHLAR_KERNELS=blas)
if(simulator)
    lapack_suite(gpus gpus "lapack_suite;simulator" ASHLAR_GPUS=all ASHLAR_TILE=8
                 ASHLAR_HOST_WIDTH=3 ${simulator})
    set_tests_properties(lapack_suite_gpus PROPERTIES COST 20)
endif()
