foreach(name scheduler engine layout parallel_loop)
    ashlar_test(${name} SOURCES ${name}.c LIBRARIES testing ashlar_objects LABELS quick)
endforeach()
