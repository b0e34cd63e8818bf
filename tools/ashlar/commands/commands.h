/* A subcommand is a file in this folder that defines one of these records, and a row in main.c's
 * table. */
#ifndef ASHLAR_TOOLS_ASHLAR_COMMANDS_COMMANDS_H
#define ASHLAR_TOOLS_ASHLAR_COMMANDS_COMMANDS_H

#include "tools/ashlar/command_line/arguments.h"

extern const struct subcommand info_subcommand, predict_subcommand, run_subcommand,
    scale_subcommand, solve_subcommand, tune_subcommand;

/* What `ashlar` does with no arguments. */
void run_demonstration(void);

#endif
