find_package(ZLIB QUIET)
find_path(CSV_INCLUDE_DIR csv.h) # libcsv has no package file
find_library(CSV_LIBRARY csv)
if(NOT (ZLIB_FOUND AND CSV_INCLUDE_DIR AND CSV_LIBRARY))
    message(WARNING "Ashlar: building without the ashlar command, which needs zlib and libcsv. "
            "On Debian and Ubuntu: apt install zlib1g-dev libcsv-dev")
    return()
endif()

# Tests link this part.
file(GLOB solver CONFIGURE_DEPENDS input/*.c matrices/*.c solve/*.c)
add_library(ashlar_solver STATIC ${solver})
target_link_libraries(ashlar_solver PUBLIC ashlar_tools_common ZLIB::ZLIB ${CSV_LIBRARY})
target_include_directories(ashlar_solver SYSTEM PUBLIC ${CSV_INCLUDE_DIR})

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
