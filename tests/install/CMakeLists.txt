# The rest of this folder is run by ./check, on a finished build.
if(NOT ASHLAR_SANITIZE)
    add_test(NAME exported_symbols COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/symbols
                                           $<TARGET_FILE_DIR:ashlar>)
endif()

add_test(NAME parent_options COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/parent-options ${CMAKE_COMMAND})

function(drop_in_stays_linked name symbol)
    add_executable(indirect_${name} consumer/indirect.c)
    target_compile_definitions(indirect_${name} PRIVATE SYMBOL="${symbol}")
    target_link_options(indirect_${name} PRIVATE LINKER:--as-needed)
    target_link_libraries(indirect_${name} PRIVATE ashlar::${name} ${CMAKE_DL_LIBS})
    add_test(NAME ${name}_stays_linked COMMAND indirect_${name})
endfunction()
drop_in_stays_linked(lapack dpotrf_)
drop_in_stays_linked(blas dgemm_)
if(with_mpi)
    drop_in_stays_linked(scalapack pdpotrf_)
endif()
