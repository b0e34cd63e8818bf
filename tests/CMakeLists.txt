# ashlar_test(NAME SOURCES ... [LIBRARIES ...] [LABELS ...] [ENVIRONMENT ...]) builds one cmocka
# program as bin/test_NAME. The label `quick` puts it in the sanitizer runs, and `simulator` marks
# one that needs simulated GPUs.
function(ashlar_test name)
    cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;LIBRARIES;LABELS;ENVIRONMENT")
    add_executable(test_${name} ${test_SOURCES})
    target_include_directories(test_${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
    target_link_libraries(test_${name} PRIVATE ${test_LIBRARIES} PkgConfig::CMOCKA m)
    add_test(NAME ${name} COMMAND test_${name})
    set_tests_properties(${name} PROPERTIES LABELS "${test_LABELS}" TIMEOUT 600
                                            ENVIRONMENT "${test_ENVIRONMENT}")
endfunction()

if(TARGET ashlar_cuda)
    add_subdirectory(cuda)
endif()
add_subdirectory(command)
