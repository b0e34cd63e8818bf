/* A counter that is declared outside its nest gets the value that the loops would leave in it. */
#ifndef ASHLAR_TOOLS_TRANSLATE_WRITE_COUNTERS_H
#define ASHLAR_TOOLS_TRANSLATE_WRITE_COUNTERS_H

#include "tools/translate/write/function.h"

/* Adds that to the definitions and the call. Compilers drop it if nothing reads the counter. */
void set_counters(const struct nest *nest, struct function *function);

#endif
