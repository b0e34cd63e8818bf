# This folder is reached from tools/, before tests/ has defined ashlar_test.

# Translations are compiled as a user would compile them.
set(compile ${CMAKE_C_COMPILER} -std=c11 -Wall -Wextra -Werror -Wno-unknown-pragmas
            -I${PROJECT_SOURCE_DIR}/include)
if(ASHLAR_SANITIZE)
    list(APPEND compile -fsanitize=${ASHLAR_SANITIZE} -fno-sanitize-recover=all)
endif()
list(JOIN compile " " compile)

foreach(name command results)
    add_executable(test_translate_${name} test_${name}.c)
    target_link_libraries(test_translate_${name} PRIVATE command_harness)
    target_include_directories(test_translate_${name} PRIVATE ../ashlar)
    target_compile_definitions(test_translate_${name} PRIVATE COMPILE="${compile}"
                               LIBRARY_FOLDER="$<TARGET_FILE_DIR:ashlar>"
                               INPUTS="${CMAKE_CURRENT_SOURCE_DIR}/inputs"
                               SWEEPS="${PROJECT_SOURCE_DIR}/bench/translate/sweeps.c")
    add_dependencies(test_translate_${name} ashlar-translate)
    add_test(NAME translate_${name} COMMAND test_translate_${name})
    set_tests_properties(translate_${name} PROPERTIES TIMEOUT 600)
endforeach()
target_sources(test_translate_results PRIVATE random_nests.c)
