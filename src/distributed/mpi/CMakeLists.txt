ashlar_typed_library(mpi mpi.map entry_points.c USES MPI::MPI_C
                     SOURCES blacs.c grid.c network.c shares.c)
target_link_libraries(ashlar_mpi PUBLIC ashlar MPI::MPI_C)

# The drop-in opens libashlar_mpi from its own folder, at its first call.
ashlar_typed_library(scalapack scalapack/scalapack.map scalapack/routines.c
                     SOURCES scalapack/libraries.c)
target_compile_definitions(ashlar_scalapack PRIVATE
                           ASHLAR_MPI_LIBRARY="$<TARGET_SONAME_FILE_NAME:ashlar_mpi>")
set_target_properties(ashlar_scalapack PROPERTIES BUILD_WITH_INSTALL_RPATH ON)
add_dependencies(ashlar_scalapack ashlar_mpi)

function(ashlar_mpi_assemble)
    set(generics "")
    set(procedures "")
    foreach(P s d c z)
        ashlar_fortran_kind()
        ashlar_fortran_add(fortran/routines.f90.in ashlar_mpi_)
    endforeach()
    ashlar_fortran_read(fortran/ashlar_mpi.f90.in)
    ashlar_fortran_bindings(bindings "${text}" ${PROJECT_SOURCE_DIR}/include/ashlar/mpi.h grid.h)
    configure_file(fortran/ashlar_mpi.f90.in ${ASHLAR_MPI_FORTRAN_SOURCE} @ONLY)
endfunction()
ashlar_mpi_assemble()

if(with_fortran)
    ashlar_fortran_library(mpi_fortran SHARED ${ASHLAR_MPI_FORTRAN_SOURCE} ashlar_fortran)
    target_link_libraries(ashlar_mpi_fortran PRIVATE ashlar_mpi)
    set_target_properties(ashlar_mpi_fortran PROPERTIES INSTALL_RPATH $ORIGIN)
endif()
