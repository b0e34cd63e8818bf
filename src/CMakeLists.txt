# What every part of the project that includes an internal header needs.
add_library(ashlar_headers INTERFACE)
target_include_directories(ashlar_headers INTERFACE ${PROJECT_SOURCE_DIR}/include
                                                    ${CMAKE_CURRENT_SOURCE_DIR})

file(GLOB core_sources CONFIGURE_DEPENDS kernels_cpu/lapack_library.c)
add_library(ashlar SHARED ${core_sources})
add_library(ashlar::ashlar ALIAS ashlar)
target_compile_definitions(ashlar PRIVATE ASHLAR_LAPACK_LIBRARY="${ASHLAR_LAPACK_LIBRARY}")
target_include_directories(ashlar PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(ashlar PRIVATE ashlar_headers)

if(TARGET CUDA::cusolver)
    add_subdirectory(kernels_gpu)
endif()
