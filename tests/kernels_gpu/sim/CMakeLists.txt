# Compiles CUDA C sources of a target as C, to be run by the simulator.
function(add_simulated_kernels target)
    target_sources(${target} PRIVATE ${ARGN})
    set_source_files_properties(${ARGN} PROPERTIES LANGUAGE C COMPILE_OPTIONS
                                "-include;${CMAKE_CURRENT_FUNCTION_LIST_DIR}/language.h")
endfunction()

add_library(ashlar_cuda_sim SHARED arithmetic.c batched.c control.c cublas.c cuda_device.c
                                   cuda_memory.c cuda_stream.c cusolver.c fibers.c libcuda.c
                                   machine.c memory.c queue.c threads.c)
# A sanitizer would count the calls that its jumps leave.
set_source_files_properties(fibers.c PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)
file(GLOB kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/kernels_gpu/own/*.cu)
add_simulated_kernels(ashlar_cuda_sim ${kernels})
target_include_directories(ashlar_cuda_sim PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_include_directories(ashlar_cuda_sim SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(ashlar_cuda_sim PUBLIC ashlar_headers
                                      PRIVATE ashlar_cuda_objects ashlar Threads::Threads m)

# Its calls must reach the simulated CUDA even in a process that holds the real one, and its counts
# and faults must outlast a dlclose.
target_link_options(ashlar_cuda_sim PRIVATE LINKER:-Bsymbolic-functions LINKER:-z,nodelete)

foreach(letter S D C Z)
    add_library(sim_cublas_${letter} OBJECT cublas_typed.c)
    target_compile_definitions(sim_cublas_${letter} PRIVATE SIM_LETTER=${letter})
    target_include_directories(sim_cublas_${letter} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
    target_link_libraries(sim_cublas_${letter} PRIVATE ashlar_cuda_objects)
    target_link_libraries(ashlar_cuda_sim PRIVATE sim_cublas_${letter})
endforeach()
