# The rest of this folder is run by ./check, on a finished build.
if(NOT ASHLAR_SANITIZE)
    add_test(NAME exported_symbols COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/symbols
                                           $<TARGET_FILE_DIR:ashlar>)
endif()
