ashlar_part(fortran_support SOURCES fail.c)

include(Assemble.cmake)
ashlar_fortran_assemble(${ASHLAR_FORTRAN_SOURCE})
if(NOT with_fortran)
    return()
endif()

function(ashlar_fortran_library name type source)
    set(modules ${PROJECT_BINARY_DIR}/modules/${name})
    add_library(ashlar_${name} ${type} ${source})
    add_library(ashlar::${name} ALIAS ashlar_${name})
    string(REPLACE _static "" file ashlar_${name})
    set_target_properties(ashlar_${name} PROPERTIES OUTPUT_NAME ${file} EXPORT_NAME ${name}
                          VERSION ${PROJECT_VERSION} SOVERSION 0
                          Fortran_MODULE_DIRECTORY ${modules})
    target_link_libraries(ashlar_${name} PUBLIC ${ARGN})
    target_include_directories(ashlar_${name} PUBLIC $<BUILD_INTERFACE:${modules}>
                               $<INSTALL_INTERFACE:${ASHLAR_INSTALL_MODULEDIR}>)
endfunction()
ashlar_fortran_library(fortran SHARED ${ASHLAR_FORTRAN_SOURCE} ashlar)
ashlar_fortran_library(fortran_static STATIC ${ASHLAR_FORTRAN_SOURCE} ashlar_static)
