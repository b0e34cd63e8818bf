# What both programs and the tuner share. No BLAS: loading OpenBLAS starts its threads, which a run
# on the native kernels must not pay for.
file(GLOB common CONFIGURE_DEPENDS common/*.c)
add_library(ashlar_tools_common STATIC ${common})
target_include_directories(ashlar_tools_common PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(ashlar_tools_common PUBLIC ashlar::ashlar ashlar_headers m)

add_subdirectory(ashlar)
add_subdirectory(translate)

if(TARGET ashlar-translate AND TARGET ashlar_command AND ASHLAR_TESTS AND TARGET PkgConfig::CMOCKA
   AND TARGET PkgConfig::LAPACKE)
    add_subdirectory(${PROJECT_SOURCE_DIR}/tests/tools/translate ${PROJECT_BINARY_DIR}/tests/tools/translate)
endif()
