# The context and its workers last as long as the process, so dlclose must leave a drop-in mapped.
# The routines have no header: callers declare them, as they do LAPACK's.
function(ashlar_drop_in name typed)
    ashlar_typed_library(${name} ${name}.map "${typed}" OPTIONS -Wno-missing-prototypes
                         SOURCES call.c real_library.c wide_integers.c ${name}_dispatch.c ${ARGN})
    target_link_libraries(ashlar_${name} PRIVATE ashlar Threads::Threads m)
    target_link_options(ashlar_${name} PRIVATE LINKER:-z,nodelete)
endfunction()

ashlar_drop_in(lapack "lapack/cholesky.c;lapack/lu.c;lapack/qr.c")
ashlar_drop_in(blas blas_routines.c ../scratchpad/pool.c)
