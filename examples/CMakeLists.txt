function(ashlar_example name source)
    add_executable(example_${name} ${source})
    target_link_libraries(example_${name} PRIVATE ${ARGN})
    add_test(NAME example_${name} COMMAND example_${name})
endfunction()

foreach(name gaussian_process least_squares)
    ashlar_example(${name} ${name}.c ashlar::ashlar m)
    if(TARGET ashlar::fortran)
        ashlar_example(${name}_fortran ${name}.f90 ashlar::fortran)
    endif()
endforeach()
foreach(name back_end online_gaussian_process paths)
    ashlar_example(${name} ${name}.c ashlar::ashlar m)
endforeach()
target_compile_options(example_back_end PRIVATE -Wno-unknown-pragmas)

# The build runs the translator, which a sanitizer's report on libclang would stop.
if(TARGET ashlar-translate AND NOT CMAKE_CROSSCOMPILING AND NOT ASHLAR_SANITIZE)
    add_custom_command(OUTPUT back_end_translated.c
                       COMMAND ashlar-translate -I${PROJECT_SOURCE_DIR}/include
                               ${CMAKE_CURRENT_SOURCE_DIR}/back_end.c -o back_end_translated.c
                       DEPENDS back_end.c ashlar-translate VERBATIM)
    ashlar_example(back_end_translated back_end_translated.c ashlar::ashlar m)
    target_compile_options(example_back_end_translated PRIVATE -Wno-unknown-pragmas)
    set_tests_properties(example_back_end_translated PROPERTIES PASS_REGULAR_EXPRESSION
                         "^transfers: [1-9][^,]*, [1-9][^,]*, [1-9][^;]*; 0 wrong elements\n$")
endif()
add_subdirectory(streaming)
