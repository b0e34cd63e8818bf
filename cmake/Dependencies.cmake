# Finds what the library needs, and what the optional parts need.

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(HWLOC REQUIRED IMPORTED_TARGET hwloc>=2.5)

if(ASHLAR_CUDA)
    find_package(CUDAToolkit 12.0 QUIET)
endif()
if(NOT TARGET CUDA::cusolver)
    message(STATUS "Ashlar: building without the CUDA plug-in")
endif()

if(ASHLAR_TESTS)
    pkg_check_modules(CMOCKA IMPORTED_TARGET cmocka)
    pkg_check_modules(LAPACKE IMPORTED_TARGET lapacke)
endif()

# LAPACK is opened at run time, so what the library needs is one name to give dlopen: the soname of
# a library in a system folder, and the full path of any other.
find_package(LAPACK REQUIRED)
list(FILTER LAPACK_LIBRARIES INCLUDE REGEX "\\.so")
if(NOT LAPACK_LIBRARIES)
    message(FATAL_ERROR "Ashlar needs a shared LAPACK library, and found only a static one")
endif()
list(GET LAPACK_LIBRARIES 0 lapack_file)
get_filename_component(lapack_folder ${lapack_file} DIRECTORY)
if(lapack_file MATCHES "libmkl_")
    set(lapack_file ${lapack_folder}/libmkl_rt.so) # the one MKL library that loads the others
endif()
execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${lapack_file} OUTPUT_VARIABLE lapack_headers)
get_filename_component(ASHLAR_LAPACK_LIBRARY ${lapack_file} NAME)
if(lapack_headers MATCHES "SONAME +([^\n]+)")
    set(ASHLAR_LAPACK_LIBRARY ${CMAKE_MATCH_1})
endif()
if(NOT lapack_folder IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES OR NOT lapack_folder MATCHES "^/(usr/)?lib")
    set(ASHLAR_LAPACK_LIBRARY ${lapack_folder}/${ASHLAR_LAPACK_LIBRARY})
endif()
message(STATUS "Ashlar: the blas kernels will load ${ASHLAR_LAPACK_LIBRARY}")
