foreach(path schedule/dependencies schedule/scheduler schedule/engine schedule/parallel_loop
             device/distribution)
    cmake_path(GET path FILENAME name)
    ashlar_test(${name} SOURCES ${path}.c LIBRARIES testing ashlar_objects LABELS quick)
endforeach()

ashlar_test(trace SOURCES timing/trace.c LIBRARIES testing ashlar PkgConfig::JANSSON LABELS quick)
if(TARGET ashlar_cuda_sim)
    add_test(NAME trace_with_gpus COMMAND test_trace)
    set_tests_properties(trace_with_gpus PROPERTIES LABELS "simulator;quick" ENVIRONMENT
        "ASHLAR_GPUS=1;ASHLAR_SIM_GPUS=2;ASHLAR_CUDA_PLUGIN=$<TARGET_FILE:ashlar_cuda_sim>")
endif()

# A prediction has one thread, and takes minutes under the thread sanitizer.
if(NOT ASHLAR_SANITIZE STREQUAL thread)
    set(prediction_label quick)
endif()
ashlar_command_test(prediction SOURCES timing/prediction.c LABELS ${prediction_label} COST 20)
