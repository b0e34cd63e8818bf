if(NOT TARGET ashlar_fortran)
    return()
endif()

add_library(fortran_checks STATIC checks.f90)
target_include_directories(fortran_checks PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(fortran_checks PUBLIC ashlar::fortran)

function(fortran_test name source)
    add_executable(test_fortran_${name} ${source})
    target_link_libraries(test_fortran_${name} PRIVATE fortran_checks)
    add_test(NAME fortran_${name} COMMAND test_fortran_${name})
    set_tests_properties(fortran_${name} PROPERTIES LABELS quick)
endfunction()

foreach(P s d c z)
    ashlar_fortran_kind()
    foreach(name routines batches)
        configure_file(${name}.f90.in ${name}_${P}.f90 @ONLY)
        fortran_test(${name}_${P} ${CMAKE_CURRENT_BINARY_DIR}/${name}_${P}.f90)
    endforeach()
endforeach()
foreach(name interface addresses unchecked)
    fortran_test(${name} ${name}.f90)
endforeach()

set_tests_properties(fortran_unchecked PROPERTIES WILL_FAIL ON)
add_test(NAME fortran_unchecked_says_why COMMAND test_fortran_unchecked)
set_tests_properties(fortran_unchecked_says_why PROPERTIES
                     PASS_REGULAR_EXPRESSION "ashlar: spotrf: .*not positive definite")

if(NOT ASHLAR_SANITIZE)
    add_test(NAME fortran_matches_header
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/matches-header ${CMAKE_C_COMPILER}
                     ${CMAKE_Fortran_COMPILER} ${PROJECT_SOURCE_DIR}/include/ashlar/ashlar.h
                     ${ASHLAR_FORTRAN_SOURCE} $<TARGET_FILE_DIR:ashlar>)
endif()
