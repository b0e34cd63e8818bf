add_subdirectory(ashlar)
add_subdirectory(translate)

# What scripts/run builds: the command, and the plug-in that it finds at run time.
add_custom_target(ashlar_runnable)
add_dependencies(ashlar_runnable ashlar_command)
if(TARGET ashlar_cuda)
    add_dependencies(ashlar_runnable ashlar_cuda)
endif()

if(TARGET ashlar-translate AND ASHLAR_TESTS AND TARGET PkgConfig::CMOCKA
   AND TARGET PkgConfig::LAPACKE)
    add_subdirectory(${PROJECT_SOURCE_DIR}/tests/tools/translate ${PROJECT_BINARY_DIR}/tests/tools/translate)
endif()
