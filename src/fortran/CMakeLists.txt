ashlar_part(fortran_support SOURCES fail.c)

include(Assemble.cmake)
ashlar_fortran_assemble(${ASHLAR_FORTRAN_SOURCE})
if(NOT with_fortran)
    return()
endif()

function(ashlar_fortran_library name type c_library)
    set(modules ${PROJECT_BINARY_DIR}/modules/${name})
    add_library(ashlar_${name} ${type} ${ASHLAR_FORTRAN_SOURCE})
    add_library(ashlar::${name} ALIAS ashlar_${name})
    set_target_properties(ashlar_${name} PROPERTIES OUTPUT_NAME ashlar_fortran EXPORT_NAME ${name}
                          VERSION ${PROJECT_VERSION} SOVERSION 0
                          Fortran_MODULE_DIRECTORY ${modules})
    target_link_libraries(ashlar_${name} PUBLIC ${c_library})
    target_include_directories(ashlar_${name} PUBLIC $<BUILD_INTERFACE:${modules}>
                               $<INSTALL_INTERFACE:${ASHLAR_INSTALL_MODULEDIR}>)
endfunction()
ashlar_fortran_library(fortran SHARED ashlar)
ashlar_fortran_library(fortran_static STATIC ashlar_static)
