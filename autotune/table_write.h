#ifndef ASHLAR_AUTOTUNE_TABLE_WRITE_H
#define ASHLAR_AUTOTUNE_TABLE_WRITE_H

#include <stdio.h>

#include "plan/table.h"

/* In the form that ashlar_private_table_read takes. */
void table_write(FILE *out, const struct table *table);

#endif
