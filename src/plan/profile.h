/* Finds the tables that were tuned on this kind of machine. Nothing is read until a call is large
 * enough to need it, and host choices are found without starting CUDA. */
#ifndef ASHLAR_PLAN_PROFILE_H
#define ASHLAR_PLAN_PROFILE_H

#include <limits.h>

#include "base/machine.h"
#include "plan/table.h"

struct profile;

/* `source` is a file, a folder, "none", or "" for the usual folders. NULL if out of memory. */
struct profile *profile_make(const char *source);

void profile_hold(struct profile *profile);
void profile_drop(struct profile *profile); /* NULL is ignored */

/* The tables for this CPU, the best first; NULL after the last. */
const struct table *profile_table(struct profile *profile, int rank);

/* The best of them that knows the models of all these GPUs, or NULL. */
const struct table *profile_table_for(struct profile *profile, uint64_t gpus);

/* Says which file is in force with these GPUs, or why none is. */
void profile_describe(struct profile *profile, uint64_t gpus, char *text, size_t bytes);

/* Where the tuner is to write: ASHLAR_PROFILE if it names a path, else the user's folder. False if
 * there is no such place. */
__attribute__((visibility("default"))) bool
ashlar_private_profile_place(char path[static PATH_MAX]);

#endif
