set(examples ${PROJECT_SOURCE_DIR}/examples/streaming)
add_library(streaming_examples STATIC ${examples}/example.c ${examples}/products.c ${examples}/spmv.c
                                      ${examples}/stencils.c ${examples}/verdict.c)
target_include_directories(streaming_examples PUBLIC ${examples})
target_link_libraries(streaming_examples PUBLIC testing ashlar_headers)

foreach(name choices failures kernels pipeline)
    ashlar_test(streaming_${name} SOURCES ${name}.c LIBRARIES streaming_examples ashlar LABELS quick)
endforeach()
foreach(name chips timed)
    ashlar_test(streaming_${name} SOURCES ${name}.c LIBRARIES streaming_examples ashlar_objects
                LABELS quick)
endforeach()
target_link_libraries(test_streaming_chips PRIVATE PkgConfig::JANSSON)
target_compile_definitions(test_streaming_chips
                           PRIVATE CHIP_V1="${CMAKE_CURRENT_SOURCE_DIR}/chip-v1.json")
ashlar_test(streaming_model SOURCES model.c LIBRARIES streaming_examples ashlar)
