# The context and its workers last as long as the process, so dlclose must leave the library mapped.
add_library(ashlar_lapack SHARED dispatch.c real_library.c)
add_library(ashlar::lapack ALIAS ashlar_lapack)
target_link_libraries(ashlar_lapack PRIVATE ashlar $<BUILD_INTERFACE:ashlar_headers>
                                            Threads::Threads ${CMAKE_DL_LIBS} m)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/lapack.map)
target_link_options(ashlar_lapack PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete)
set_target_properties(ashlar_lapack PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0
                                               LINK_DEPENDS ${exports} INSTALL_RPATH $ORIGIN)

# The routines have no header: callers declare them, as they do LAPACK's.
set(letters s d c z)
foreach(precision RANGE 3)
    list(GET letters ${precision} letter)
    add_library(ashlar_lapack_${letter} OBJECT routines.c)
    target_link_libraries(ashlar_lapack_${letter} PRIVATE ashlar_headers)
    target_compile_definitions(ashlar_lapack_${letter} PRIVATE ASHLAR_PRECISION=${precision}
                                                               ASHLAR_LETTER=${letter})
    target_compile_options(ashlar_lapack_${letter} PRIVATE -Wno-missing-prototypes)
    target_sources(ashlar_lapack PRIVATE $<TARGET_OBJECTS:ashlar_lapack_${letter}>)
endforeach()
