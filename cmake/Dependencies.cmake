# Finds what the library needs, and what the optional parts need.

function(ashlar_requires found what)
    if(NOT ${found})
        message(FATAL_ERROR "Ashlar needs ${what}, which was not found. This installs all it needs:\n"
                " Debian, Ubuntu: apt install pkg-config libhwloc-dev libjansson-dev libopenblas-dev\n"
                " conda-forge:    conda install pkg-config libhwloc jansson openblas")
    endif()
endfunction()

find_package(Threads REQUIRED)
find_package(PkgConfig)
ashlar_requires(PKG_CONFIG_FOUND pkg-config)
pkg_check_modules(HWLOC hwloc>=2.5)
ashlar_requires(HWLOC_FOUND "hwloc 2.5 or later, with its headers")
pkg_check_modules(JANSSON IMPORTED_TARGET jansson>=2.10)
ashlar_requires(JANSSON_FOUND "Jansson 2.10 or later, with its headers")

if(ASHLAR_CUDA)
    find_package(CUDAToolkit 12.0 QUIET)
endif()
if(ASHLAR_CUDA AND TARGET CUDA::cusolver) # a parent project may have found the toolkit for itself
    set(with_cuda ON)
else()
    set(with_cuda OFF)
    message(STATUS "Ashlar: building without the CUDA plug-in")
endif()

if(ASHLAR_TESTS)
    pkg_check_modules(CMOCKA IMPORTED_TARGET cmocka)
    pkg_check_modules(LAPACKE IMPORTED_TARGET lapacke)
endif()

# hwloc, Jansson and LAPACK are opened at run time, so what the library needs of each is one name to
# give dlopen: the soname of a library in a system folder, and the full path of any other. Sets
# ASHLAR_<name>_LIBRARY to that, and <name>_headers to objdump's text.
function(ashlar_opens name file)
    execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${file} OUTPUT_VARIABLE headers)
    if(NOT headers MATCHES "NEEDED|SONAME")
        message(FATAL_ERROR "Ashlar needs a shared ${name} library, and found ${file}")
    endif()
    get_filename_component(folder ${file} DIRECTORY)
    get_filename_component(library ${file} NAME)
    if(headers MATCHES "SONAME +([^\n]+)")
        set(library ${CMAKE_MATCH_1})
    endif()
    if(NOT folder IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES OR NOT folder MATCHES "^/(usr/)?lib")
        set(library ${folder}/${library})
    endif()
    set(ASHLAR_${name}_LIBRARY ${library} PARENT_SCOPE)
    set(${name}_headers "${headers}" PARENT_SCOPE)
endfunction()

list(GET HWLOC_LINK_LIBRARIES 0 hwloc_file)
list(GET JANSSON_LINK_LIBRARIES 0 jansson_file)
ashlar_opens(HWLOC ${hwloc_file})
ashlar_opens(JANSSON ${jansson_file})

set(BLA_STATIC OFF)
if(NOT BLA_VENDOR AND NOT DEFINED ENV{BLA_VENDOR})
    set(BLA_VENDOR OpenBLAS)
    find_package(LAPACK QUIET)
    if(NOT LAPACK_FOUND)
        set(BLA_VENDOR All)
    endif()
endif()
find_package(LAPACK)
list(FILTER LAPACK_LIBRARIES INCLUDE REGEX "\\.so")
ashlar_requires(LAPACK_LIBRARIES "a shared LAPACK library")
list(GET LAPACK_LIBRARIES 0 lapack_file)
get_filename_component(lapack_folder ${lapack_file} DIRECTORY)
if(lapack_file MATCHES "libmkl_")
    set(lapack_file ${lapack_folder}/libmkl_rt.so) # the one MKL library that loads the others
endif()
ashlar_opens(LAPACK ${lapack_file})
set(opened_libraries "${ASHLAR_HWLOC_LIBRARY} ${ASHLAR_JANSSON_LIBRARY} ${ASHLAR_LAPACK_LIBRARY}")
message(STATUS "Ashlar: the blas kernels will load ${ASHLAR_LAPACK_LIBRARY}")
