# A shared library whose typed source is compiled for each precision.
function(ashlar_mpi_library name typed exports)
    add_library(ashlar_${name} SHARED ${ARGN})
    add_library(ashlar::${name} ALIAS ashlar_${name})
    target_link_libraries(ashlar_${name} PRIVATE $<BUILD_INTERFACE:ashlar_headers>)
    set(exports ${CMAKE_CURRENT_SOURCE_DIR}/${exports})
    target_link_options(ashlar_${name} PRIVATE LINKER:--version-script=${exports})
    set_target_properties(ashlar_${name} PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0
                          EXPORT_NAME ${name} LINK_DEPENDS ${exports} INSTALL_RPATH $ORIGIN)
    set(precision 0)
    foreach(letter s d c z)
        set(part ashlar_${name}_${letter})
        add_library(${part} OBJECT ${typed})
        target_link_libraries(${part} PRIVATE ashlar_headers MPI::MPI_C)
        target_compile_definitions(${part} PRIVATE ASHLAR_PRECISION=${precision}
                                                   ASHLAR_LETTER=${letter})
        target_sources(ashlar_${name} PRIVATE $<TARGET_OBJECTS:${part}>)
        math(EXPR precision "${precision} + 1")
    endforeach()
endfunction()

ashlar_mpi_library(mpi entry_points.c mpi.map blacs.c grid.c network.c shares.c)
target_link_libraries(ashlar_mpi PUBLIC ashlar MPI::MPI_C PRIVATE ${CMAKE_DL_LIBS})

# The drop-in opens libashlar_mpi from its own folder, at its first call.
ashlar_mpi_library(scalapack scalapack/routines.c scalapack/scalapack.map scalapack/libraries.c)
target_link_libraries(ashlar_scalapack PRIVATE ${CMAKE_DL_LIBS})
target_compile_definitions(ashlar_scalapack PRIVATE
                           ASHLAR_MPI_LIBRARY="$<TARGET_SONAME_FILE_NAME:ashlar_mpi>")
set_target_properties(ashlar_scalapack PROPERTIES BUILD_WITH_INSTALL_RPATH ON)
add_dependencies(ashlar_scalapack ashlar_mpi)

function(ashlar_mpi_assemble)
    set(declarations "")
    set(procedures "")
    foreach(P s d c z)
        ashlar_fortran_kind()
        ashlar_fortran_add(fortran/routines.f90.in)
    endforeach()
    configure_file(fortran/ashlar_mpi.f90.in ${ASHLAR_MPI_FORTRAN_SOURCE} @ONLY)
endfunction()
include(../../fortran/Assemble.cmake)
ashlar_mpi_assemble()

if(with_fortran)
    set(modules ${PROJECT_BINARY_DIR}/modules/mpi_fortran)
    add_library(ashlar_mpi_fortran SHARED ${ASHLAR_MPI_FORTRAN_SOURCE})
    add_library(ashlar::mpi_fortran ALIAS ashlar_mpi_fortran)
    set_target_properties(ashlar_mpi_fortran PROPERTIES EXPORT_NAME mpi_fortran INSTALL_RPATH $ORIGIN
                          VERSION ${PROJECT_VERSION} SOVERSION 0 Fortran_MODULE_DIRECTORY ${modules})
    target_link_libraries(ashlar_mpi_fortran PUBLIC ashlar_fortran PRIVATE ashlar_mpi)
    target_include_directories(ashlar_mpi_fortran PUBLIC $<BUILD_INTERFACE:${modules}>)
endif()
