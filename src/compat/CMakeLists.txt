# The context and its workers last as long as the process, so dlclose must leave a drop-in mapped.
# The routines have no header: callers declare them, as they do LAPACK's.
function(ashlar_drop_in name)
    ashlar_typed_library(${name} ${name}.map ${name}_routines.c OPTIONS -Wno-missing-prototypes
                         SOURCES call.c real_library.c wide_integers.c ${name}_dispatch.c ${ARGN})
    target_link_libraries(ashlar_${name} PRIVATE ashlar Threads::Threads m)
    target_link_options(ashlar_${name} PRIVATE LINKER:-z,nodelete)
endfunction()

ashlar_drop_in(lapack)
ashlar_drop_in(blas ../scratchpad/pool.c)
