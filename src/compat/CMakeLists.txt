# The namings under which libraries export LAPACK and BLAS: a prefix, a suffix and the bits of an
# integer. A drop-in's typed sources are compiled once for each of its namings.
set(namings
    ",,32"          # dgemm_            cblas_dgemm
    "scipy_,,32"    # scipy_dgemm_      scipy_cblas_dgemm       SciPy's wheels
    ",64_,64"       # dgemm_64_         cblas_dgemm64_          Julia, NumPy's wheels before 2.0
    "scipy_,64_,64" # scipy_dgemm_64_   scipy_cblas_dgemm64_    NumPy's wheels
)
set(plain_64 ",,64")

# The context and its workers last as long as the process, so dlclose must leave a drop-in mapped.
# The routines have no header: callers declare them, as they do LAPACK's.
function(ashlar_drop_in name folder namings)
    file(GLOB typed CONFIGURE_DEPENDS ${folder}/*.c)
    ashlar_side_library(${name} drop_in.map call.c integer_width.c real_library.c tally.c
                        ${folder}_dispatch.c ${ARGN})
    target_link_libraries(ashlar_${name} PRIVATE ashlar Threads::Threads m)
    target_link_options(ashlar_${name} PRIVATE LINKER:-z,nodelete)
    foreach(naming IN LISTS namings)
        string(REGEX MATCH "(.*),(.*),(.*)" naming ${naming})
        set(affixes "${CMAKE_MATCH_1}${CMAKE_MATCH_2}")
        string(COMPARE NOTEQUAL "${affixes}" "" is_renamed)
        ashlar_typed_objects(ashlar_${name} ashlar_${name}_${affixes}i${CMAKE_MATCH_3} "${typed}"
            OPTIONS -Wno-missing-prototypes -DNAME_PREFIX=${CMAKE_MATCH_1} -DNAME_SUFFIX=${CMAKE_MATCH_2}
                    -DINTEGER_BITS=${CMAKE_MATCH_3} -DIS_RENAMED=${is_renamed})
    endforeach()
endfunction()

ashlar_drop_in(lapack lapack "${namings}" launch.c)
ashlar_drop_in(lapack64 lapack "${plain_64}")
ashlar_drop_in(blas blas "${namings}" ../scratchpad/pool.c)
