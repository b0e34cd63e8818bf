# The context and its workers last as long as the process, so dlclose must leave a drop-in mapped.
# The routines have no header: callers declare them, as they do LAPACK's.
function(ashlar_drop_in name)
    set(target ashlar_${name})
    add_library(${target} SHARED call.c real_library.c wide_integers.c ${name}_dispatch.c ${ARGN})
    add_library(ashlar::${name} ALIAS ${target})
    target_link_libraries(${target} PRIVATE ashlar $<BUILD_INTERFACE:ashlar_headers>
                                            Threads::Threads ${CMAKE_DL_LIBS} m)
    set(exports ${CMAKE_CURRENT_SOURCE_DIR}/${name}.map)
    target_link_options(${target} PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete)
    set_target_properties(${target} PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0
                          EXPORT_NAME ${name} LINK_DEPENDS ${exports} INSTALL_RPATH $ORIGIN)

    set(letters s d c z)
    foreach(precision RANGE 3)
        list(GET letters ${precision} letter)
        add_library(${target}_${letter} OBJECT ${name}_routines.c)
        target_link_libraries(${target}_${letter} PRIVATE ashlar_headers)
        target_compile_definitions(${target}_${letter} PRIVATE ASHLAR_PRECISION=${precision}
                                                               ASHLAR_LETTER=${letter})
        target_compile_options(${target}_${letter} PRIVATE -Wno-missing-prototypes)
        target_sources(${target} PRIVATE $<TARGET_OBJECTS:${target}_${letter}>)
    endforeach()
endfunction()

ashlar_drop_in(lapack)
ashlar_drop_in(blas ../scratchpad/pool.c)
