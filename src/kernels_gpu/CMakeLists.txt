# The simulator links these same objects, so they name CUDA's headers but none of its libraries.
add_library(ashlar_cuda_objects OBJECT arrays.c blas.c device.c driver.c failure.c solver.c
                                       stream.c)
target_include_directories(ashlar_cuda_objects SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(ashlar_cuda_objects PUBLIC ashlar_headers)

add_library(ashlar_cuda MODULE)
target_link_libraries(ashlar_cuda PRIVATE ashlar_cuda_objects CUDA::cudart CUDA::cublas
                                          CUDA::cusolver)
target_link_options(ashlar_cuda PRIVATE LINKER:--as-needed)
set_target_properties(ashlar_cuda PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON
                                             BUILD_WITH_INSTALL_RPATH ON)
if(ASHLAR_INSTALL)
    install(TARGETS ashlar_cuda LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()
