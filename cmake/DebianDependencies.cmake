# Run by cpack on the staged files. CPack's own scan would require CUDA, which only the optional
# plug-in links, and would miss hwloc, Jansson and LAPACK, which are opened at run time.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
    return()
endif()

set(stage ${CPACK_TEMPORARY_DIRECTORY})
file(GLOB_RECURSE binaries ${stage}/*.so.*.* ${stage}/ashlar)
list(FILTER binaries EXCLUDE REGEX "libashlar_(mpi|scalapack)") # MPI is only suggested
list(GET binaries -1 library)
get_filename_component(library_folder ${library} DIRECTORY)
file(WRITE ${CPACK_TOPLEVEL_DIRECTORY}/debian/control "")
file(MAKE_DIRECTORY ${stage}/DEBIAN) # marks the root against which $ORIGIN is resolved
execute_process(COMMAND dpkg-shlibdeps -O --ignore-missing-info -xashlar -l${library_folder}
                        ${binaries}
                WORKING_DIRECTORY ${CPACK_TOPLEVEL_DIRECTORY} COMMAND_ERROR_IS_FATAL ANY
                OUTPUT_VARIABLE linked OUTPUT_STRIP_TRAILING_WHITESPACE)
file(REMOVE_RECURSE ${stage}/DEBIAN)
string(REPLACE "shlibs:Depends=" "" CPACK_DEBIAN_PACKAGE_DEPENDS "${linked}")

if(CPACK_ASHLAR_LAPACK_LIBRARY STREQUAL "libopenblas.so.0") # the serial build is refused
    string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libopenblas0-pthread | libopenblas0-openmp")
elseif(CPACK_ASHLAR_LAPACK_LIBRARY STREQUAL "liblapack.so.3")
    string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", liblapack3 | liblapack.so.3")
else()
    list(APPEND CPACK_ASHLAR_OPENED_FILES ${CPACK_ASHLAR_LAPACK_FILE})
endif()
foreach(opened ${CPACK_ASHLAR_OPENED_FILES})
    file(REAL_PATH ${opened} opened)
    execute_process(COMMAND dpkg-query --search ${opened} OUTPUT_VARIABLE owner ERROR_QUIET)
    string(REGEX MATCH "^[^:,]+" owner "${owner}")
    string(FIND "${linked}" "${owner} " place)
    if(NOT owner)
        message(WARNING "No package owns ${opened}, so the .deb cannot depend on it")
    elseif(place EQUAL -1)
        string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", ${owner}")
    endif()
endforeach()
