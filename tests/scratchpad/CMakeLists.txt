add_library(level3_cases STATIC cases.c)
target_link_libraries(level3_cases PUBLIC checking ashlar)

foreach(name level3)
    ashlar_test(scratchpad_${name} SOURCES ${name}.c LIBRARIES level3_cases LABELS quick
                ENVIRONMENT OPENBLAS_NUM_THREADS=1)
endforeach()
