# bench/gpu is added with the simulator, on which it is rehearsed.
add_library(sweep_loop MODULE sweep/loop.c)
target_link_libraries(sweep_loop PRIVATE m)
target_compile_options(sweep_loop PRIVATE -Wno-missing-prototypes)

include(CheckLanguage)
check_language(CXX)
if(CMAKE_CXX_COMPILER)
    enable_language(CXX)
    find_package(benchmark QUIET)
endif()
find_package(OpenMP QUIET COMPONENTS C)
if(NOT TARGET benchmark::benchmark OR NOT TARGET OpenMP::OpenMP_C)
    message(STATUS "Ashlar: building without the benchmark, which needs Google Benchmark and OpenMP")
    return()
endif()

add_library(bench_shim STATIC shim.cc)
target_include_directories(bench_shim PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(bench_shim PRIVATE benchmark::benchmark)

file(GLOB sources CONFIGURE_DEPENDS host/*.c)
add_executable(ashlar-bench ${sources})

target_link_libraries(ashlar-bench PRIVATE bench_shim ashlar_objects ashlar_residual OpenMP::OpenMP_C)
