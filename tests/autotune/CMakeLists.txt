ashlar_command_test(tune SOURCES tune.c LABELS quick COST 15)
