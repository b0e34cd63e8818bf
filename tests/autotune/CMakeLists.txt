ashlar_command_test(tune SOURCES tune.c)
