# Enables Fortran where it is wanted and possible, and sets with_fortran.
set(ASHLAR_FORTRAN_SOURCE ${PROJECT_BINARY_DIR}/ashlar.f90)
set(ASHLAR_INSTALL_MODULEDIR ${CMAKE_INSTALL_LIBDIR}/fortran/ashlar)

# gfortran cannot link against another compiler's sanitizers.
set(with_fortran OFF)
if(ASHLAR_FORTRAN AND (NOT ASHLAR_SANITIZE OR CMAKE_C_COMPILER_ID STREQUAL GNU))
    if(NOT DEFINED CMAKE_Fortran_COMPILER)
        include(CheckLanguage)
        check_language(Fortran)
        if(NOT CMAKE_Fortran_COMPILER) # look again next time: one may have been installed by then
            unset(CMAKE_Fortran_COMPILER CACHE)
        endif()
    endif()
    if(CMAKE_Fortran_COMPILER)
        enable_language(Fortran)
        set(with_fortran ON)
    endif()
endif()
if(NOT with_fortran)
    message(STATUS "Ashlar: building without the Fortran module")
endif()
