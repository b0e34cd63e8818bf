# The benchmarks check their runs as the tuner does, and the GPU's are built without the tools too.
add_library(ashlar_residual STATIC EXCLUDE_FROM_ALL residual.c)
target_include_directories(ashlar_residual PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(ashlar_residual PUBLIC ashlar_headers m)
