# The simulator links these same objects, so they name CUDA's headers but none of its libraries.
add_library(ashlar_cuda_objects OBJECT arrays.c batches.c blas.c device.c driver.c failure.c
                                       integers.c launch.c panel.c passes.c pivoting.c proof.c
                                       solver.c stream.c)
target_include_directories(ashlar_cuda_objects SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(ashlar_cuda_objects PUBLIC ashlar_headers)

add_library(ashlar_cuda MODULE libcuda.c)
target_link_libraries(ashlar_cuda PRIVATE ashlar_cuda_objects CUDA::cudart CUDA::cublas
                                          CUDA::cusolver Threads::Threads ${CMAKE_DL_LIBS} m)
target_link_options(ashlar_cuda PRIVATE LINKER:--as-needed)
set_target_properties(ashlar_cuda PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON
                                             BUILD_WITH_INSTALL_RPATH ON)

# nvcc is called directly, since the project's C options mean nothing to it. all-major gives code
# for every family of cards that it knows, and PTX for later ones.
if(NOT DEFINED ASHLAR_NVCC)
    set(ASHLAR_NVCC "${CUDAToolkit_NVCC_EXECUTABLE}" CACHE FILEPATH "nvcc for the plug-in's kernels, or OFF")
endif()
set(nvcc ${ASHLAR_NVCC} -c -O3 -std=c++17 -arch=all-major -Wno-deprecated-gpu-targets
         -I${PROJECT_SOURCE_DIR}/src
         -Xcompiler=-fPIC,-fvisibility=hidden,-fno-exceptions,-fno-threadsafe-statics)
if(ASHLAR_WERROR)
    list(APPEND nvcc -Werror=all-warnings)
endif()
set(nvcc_failed ON)
if(ASHLAR_NVCC) # it refuses a host compiler that is newer than itself
    execute_process(COMMAND ${ASHLAR_NVCC} -E -x cu /dev/null RESULT_VARIABLE nvcc_failed
                    OUTPUT_QUIET ERROR_QUIET)
endif()
if(nvcc_failed)
    message(STATUS "Ashlar: no working nvcc, so the plug-in has none of its own kernels")
else()
    foreach(name batches integers passes pivoting reflectors triangles)
        add_custom_command(OUTPUT ${name}.cu.o
                           COMMAND ${nvcc} -o ${name}.cu.o ${CMAKE_CURRENT_SOURCE_DIR}/own/${name}.cu
                           DEPENDS own/${name}.cu own/kernels.h own/language.h
                                   ../base/primitives/residues.h ../base/view.h
                           VERBATIM)
        target_sources(ashlar_cuda PRIVATE ${name}.cu.o)
    endforeach()
endif()

if(ASHLAR_INSTALL)
    install(TARGETS ashlar_cuda LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()
