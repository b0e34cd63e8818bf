# Tests link this part.
file(GLOB solver CONFIGURE_DEPENDS matrices/*.c solve/*.c)
add_library(ashlar_solver STATIC ${solver})
target_link_libraries(ashlar_solver PUBLIC ashlar_tools_common)

file(GLOB sources CONFIGURE_DEPENDS main.c command_line/*.c commands/*.c scaling/*.c)
add_executable(ashlar_command ${sources})
set_target_properties(ashlar_command PROPERTIES OUTPUT_NAME ashlar)
target_link_libraries(ashlar_command PRIVATE ashlar_solver ashlar_tuner ${CMAKE_DL_LIBS})
add_dependencies(ashlar_command ashlar_lapack ashlar_lapack64 ashlar_blas)

file(RELATIVE_PATH library_folder ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(ashlar_command PROPERTIES INSTALL_RPATH $ORIGIN/${library_folder})
if(ASHLAR_INSTALL)
    ashlar_link_as_installed(ashlar_command)
    install(TARGETS ashlar_command)
endif()
