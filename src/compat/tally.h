/* The calls of a program and of all its descendants, counted in memory that they share with the
 * runner. So the counts outlast fork, exec, _exit and any signal. */
#ifndef ASHLAR_COMPAT_TALLY_H
#define ASHLAR_COMPAT_TALLY_H

#include <stdbool.h>

/* For the runner. The first names an empty tally in the environment; on failure it sets errno. */
bool tally_create(void);
void tally_print(void);

/* For the drop-ins. Where no runner keeps a tally, they do nothing and are false. */
bool tally_is_kept(void);
bool tally_begin(void);
void tally_end(const char *symbol); /* of the call that this thread has begun */
void tally_passed_on(const char *symbol);

#endif
