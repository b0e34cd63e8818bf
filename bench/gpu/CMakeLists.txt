# The programs of scripts/gpu-check. Each is linked twice: gpu_NAME with NVIDIA's libraries, and
# gpu_NAME_sim with the simulator, for the rehearsal.
add_library(gpu_card OBJECT card.c problem.c)
target_include_directories(gpu_card PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_include_directories(gpu_card SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(gpu_card PUBLIC ashlar ashlar_residual ${CMAKE_DL_LIBS})

foreach(name bench probe rates)
    add_library(gpu_${name}_objects OBJECT ${name}.c)
    target_link_libraries(gpu_${name}_objects PUBLIC gpu_card)

    add_executable(gpu_${name})
    target_link_libraries(gpu_${name} PRIVATE gpu_${name}_objects gpu_card CUDA::cudart
                                              CUDA::cublas CUDA::cusolver)
    add_executable(gpu_${name}_sim)
    target_link_libraries(gpu_${name}_sim PRIVATE gpu_${name}_objects gpu_card ashlar_cuda_sim)
endforeach()

# libashlar opens these at run time, so ldd cannot tell a bundle to carry them.
file(GENERATE OUTPUT opened-libraries.txt CONTENT "${opened_libraries}\n")
