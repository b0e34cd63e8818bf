if(NOT TARGET ashlar_command)
    return()
endif()

add_library(command_harness STATIC harness.c)
target_compile_definitions(command_harness PRIVATE
                           COMMAND_FOLDER="$<TARGET_FILE_DIR:ashlar_command>")
target_link_libraries(command_harness PUBLIC ashlar_solver PkgConfig::CMOCKA)
add_dependencies(command_harness ashlar_command)

foreach(name reader tables binary usage solve output)
    ashlar_test(command_${name} SOURCES test_${name}.c LIBRARIES command_harness LABELS quick)
endforeach()

pkg_check_modules(GMP IMPORTED_TARGET gmp)
if(GMP_FOUND)
    ashlar_test(command_exact SOURCES test_exact.c LIBRARIES command_harness PkgConfig::GMP
                LABELS quick)
endif()

# Large matrices, and limits under which a sanitizer cannot start.
ashlar_test(command_process SOURCES test_process.c LIBRARIES command_harness)
ashlar_command_test(scale SOURCES test_scale.c LABELS quick)

if(TARGET ashlar_cuda_sim)
    ashlar_command_test(command_gpus SOURCES test_gpus.c LABELS simulator quick)
endif()
