ashlar_command_test(profile SOURCES profile.c LABELS quick)
