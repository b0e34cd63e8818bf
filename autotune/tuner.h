/* Tunes a machine within a time limit, and prints each result as it comes. */
#ifndef ASHLAR_AUTOTUNE_TUNER_H
#define ASHLAR_AUTOTUNE_TUNER_H

#include "autotune/gpu_search.h"

/* An empty table with the rig's signature. */
void table_sign(struct table *table, const struct rig *rig);

bool same_signature(const struct table *a, const struct table *b);

/* Replaces what the rig's table holds for these routines. */
void tune(struct rig *rig, const struct routines *routines, double seconds);

/* The line for a routine's result in the rig's table. */
void report_gpu_choice(const struct rig *rig, struct routine routine, struct gpu_findings found);

/* The choice's fields that are not automatic. */
const char *host_choice_text(struct host_choice choice, char text[static 128]);

#endif
