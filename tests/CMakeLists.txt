# ashlar_test(NAME SOURCES ... [LIBRARIES ...] [LABELS ...] [ENVIRONMENT ...] [COST ...]) builds
# one cmocka program as bin/test_NAME. The label `quick` puts it in the sanitizer runs, and
# `simulator` marks one that needs simulated GPUs. A long test gives its rough seconds as its cost,
# and so starts early.
function(ashlar_test name)
    cmake_parse_arguments(PARSE_ARGV 1 test "" COST "SOURCES;LIBRARIES;LABELS;ENVIRONMENT")
    add_executable(test_${name} ${test_SOURCES})
    target_include_directories(test_${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
    target_link_libraries(test_${name} PRIVATE ${test_LIBRARIES} PkgConfig::CMOCKA m)
    add_test(NAME ${name} COMMAND test_${name})
    set_tests_properties(${name} PROPERTIES LABELS "${test_LABELS}" TIMEOUT 600
                                            ENVIRONMENT "${test_ENVIRONMENT}")
    if(test_COST)
        set_tests_properties(${name} PROPERTIES COST ${test_COST})
    endif()
endfunction()

# A test that runs the ashlar command, reads files of the source tree, and may use the simulator.
function(ashlar_command_test name)
    if(NOT TARGET ashlar_command)
        return()
    endif()
    ashlar_test(${name} ${ARGN})
    target_link_libraries(test_${name} PRIVATE ashlar_tuner command_harness)
    target_compile_definitions(test_${name} PRIVATE SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
    if(TARGET ashlar_cuda_sim)
        target_compile_definitions(test_${name} PRIVATE SIMULATOR="$<TARGET_FILE:ashlar_cuda_sim>")
        add_dependencies(test_${name} ashlar_cuda_sim)
    endif()
endfunction()

string(COMPARE NOTEQUAL "${ASHLAR_SANITIZE}" "" sanitized)
add_compile_definitions(ASHLAR_SANITIZED=${sanitized})

add_library(testing STATIC support/testing.c)
target_include_directories(testing PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(testing PUBLIC PkgConfig::CMOCKA Threads::Threads m)

# Results are checked with the machine's own BLAS and LAPACK.
add_library(checking STATIC support/matrices.c support/ratios.c)
target_link_libraries(checking PUBLIC testing ashlar_headers PkgConfig::LAPACKE LAPACK::LAPACK)

add_library(setups STATIC support/setups.c)
target_link_libraries(setups PUBLIC testing ashlar ${CMAKE_DL_LIBS})

file(GLOB_RECURSE suites CONFIGURE_DEPENDS api/routines/*.c)
list(FILTER suites EXCLUDE REGEX "main.c$")
add_library(suites OBJECT ${suites})
target_link_libraries(suites PUBLIC checking setups)
ashlar_test(host SOURCES api/routines/main.c LIBRARIES suites LABELS quick
            ENVIRONMENT OPENBLAS_NUM_THREADS=1)
target_compile_definitions(test_host PRIVATE ON_GPUS=false)

if(TARGET ashlar_cuda)
    ashlar_test(gpu SOURCES api/routines/main.c LIBRARIES suites LABELS gpu simulator quick COST 45
                ENVIRONMENT OPENBLAS_NUM_THREADS=1 ASHLAR_SIM_GPUS=4
                            ASHLAR_CUDA_PLUGIN=$<TARGET_FILE:ashlar_cuda_sim>)
    target_compile_definitions(test_gpu PRIVATE ON_GPUS=true)
    add_subdirectory(kernels_gpu)
    add_subdirectory(runtime/device)
endif()
if(with_mpi)
    add_subdirectory(distributed)
endif()
foreach(folder tools/ashlar base runtime algorithms plan api/process api/special_values autotune
               scratchpad scratchpad/nests compat fortran)
    add_subdirectory(${folder})
endforeach()
