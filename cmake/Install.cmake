# What `cmake --install` puts in a prefix. Every path in it is relative, so the prefix can be moved.
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/ashlar)
set(pkgconfig_folder ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# Installs those of the targets that this build has.
function(ashlar_install export)
    foreach(target ${ARGN})
        if(TARGET ${target})
            ashlar_link_as_installed(${target})
            install(TARGETS ${target} EXPORT ${export})
        endif()
    endforeach()
    install(EXPORT ${export} NAMESPACE ashlar:: DESTINATION ${package_folder})
endfunction()

function(ashlar_install_pkgconfig name)
    foreach(folder LIBDIR INCLUDEDIR DATADIR)
        file(RELATIVE_PATH ${folder} ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_${folder}})
    endforeach()
    set(PREFIX ${CMAKE_INSTALL_PREFIX})
    cmake_path(RELATIVE_PATH PREFIX BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
    list(TRANSFORM system_libraries PREPEND -l)
    string(JOIN " " PRIVATE_LIBS ${system_libraries})
    configure_file(cmake/${name}.pc.in ${name}.pc @ONLY)
    install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${pkgconfig_folder})
endfunction()

ashlar_install(ashlar-shared ashlar ashlar_lapack ashlar_lapack64 ashlar_blas ashlar_fortran)
ashlar_install(ashlar-static ashlar_static ashlar_fortran_static)
install(DIRECTORY include/ashlar TYPE INCLUDE)
install(FILES ${ASHLAR_FORTRAN_SOURCE} src/scratchpad/nests/keystone2.json
        DESTINATION ${CMAKE_INSTALL_DATADIR}/ashlar)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/ashlar RENAME copyright)
install(DIRECTORY docs/ examples DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/ashlar
        PATTERN CMakeLists.txt EXCLUDE)

ashlar_install_pkgconfig(ashlar)
if(TARGET ashlar_fortran)
    ashlar_install_pkgconfig(ashlar-fortran)
    install(DIRECTORY ${PROJECT_BINARY_DIR}/modules/fortran/
            DESTINATION ${ASHLAR_INSTALL_MODULEDIR})
endif()

if(with_mpi)
    ashlar_install(ashlar-mpi ashlar_mpi ashlar_scalapack ashlar_mpi_fortran)
    ashlar_install_pkgconfig(ashlar-mpi)
    install(FILES ${ASHLAR_MPI_FORTRAN_SOURCE} DESTINATION ${CMAKE_INSTALL_DATADIR}/ashlar)
endif()
if(TARGET ashlar_mpi_fortran)
    install(DIRECTORY ${PROJECT_BINARY_DIR}/modules/mpi_fortran/
            DESTINATION ${ASHLAR_INSTALL_MODULEDIR})
endif()

configure_package_config_file(cmake/ashlar-config.cmake.in ashlar-config.cmake
                              INSTALL_DESTINATION ${package_folder} PATH_VARS CMAKE_INSTALL_DATADIR)
write_basic_package_version_file(ashlar-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/ashlar-config.cmake
              ${PROJECT_BINARY_DIR}/ashlar-config-version.cmake DESTINATION ${package_folder})
