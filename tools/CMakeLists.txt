add_subdirectory(ashlar)

# What scripts/run builds: the command, and the plug-in that it finds at run time.
add_custom_target(ashlar_runnable)
add_dependencies(ashlar_runnable ashlar_command)
if(TARGET ashlar_cuda)
    add_dependencies(ashlar_runnable ashlar_cuda)
endif()
