/* What the LAPACK and BLAS drop-ins of one process share. */
#ifndef ASHLAR_API_DROP_INS_H
#define ASHLAR_API_DROP_INS_H

#include <ashlar/ashlar.h>

/* One context, and so one set of workers, which the first call makes as
 * ashlar_private_context_create does. NULL if there was no memory for it. It is exported under the
 * version ASHLAR_PRIVATE. */
__attribute__((visibility("default"))) ashlar_context *
ashlar_private_drop_in_context(void (*warn)(const char *message));

/* Holds that context to so many threads, or to those that it was made with if they are fewer. It
 * is quick if the number is as it was. */
__attribute__((visibility("default"))) void ashlar_private_drop_in_limit(int threads);

#endif
