ashlar_test(elimination SOURCES elimination.c LIBRARIES testing ashlar_objects LABELS quick)
