# `cpack` in the build folder makes a Debian package.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME ashlar)
set(CPACK_PACKAGE_CONTACT "The Ashlar authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION math)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "The libraries, their development files, the LAPACK and BLAS drop-ins and the ashlar command.")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gnuplot-nox | gnuplot, libclang-dev, libisl-dev") # scale; translate
set(CPACK_DEBIAN_PACKAGE_SUGGESTS libopenmpi-dev)

file(WRITE ${PROJECT_BINARY_DIR}/triggers "activate-noawait ldconfig\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/triggers)

set(CPACK_ASHLAR_LAPACK_LIBRARY ${ASHLAR_LAPACK_LIBRARY})
set(CPACK_ASHLAR_LAPACK_FILE ${lapack_file})
set(CPACK_ASHLAR_OPENED_FILES ${hwloc_file} ${jansson_file})
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/DebianDependencies.cmake)
include(CPack)
