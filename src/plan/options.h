/* The options: their ranges, their text forms and their environment variables. */
#ifndef ASHLAR_PLAN_OPTIONS_H
#define ASHLAR_PLAN_OPTIONS_H

#include <ashlar/ashlar.h>

enum { OPTIONS = ASHLAR_OPTION_GPU_PRODUCTS + 1 };

/* Indexed by ashlar_option. */
struct options {
    int64_t value[OPTIONS];
};

ashlar_status option_check_key(ashlar_option option);
ashlar_status option_check_value(ashlar_option option, int64_t value);
ashlar_status option_parse(ashlar_option option, const char *text, int64_t *value);

/* What no option shows by itself: a host width beyond the tile. */
ashlar_status options_check_together(const struct options *options);

/* With `warn`, each bad variable is reported through it and left automatic. */
ashlar_status options_from_environment(struct options *options, void (*warn)(const char *message));

/* The values in force where the option is automatic. */
int options_threads(const struct options *options);
ashlar_kernels options_kernels(const struct options *options);

/* For work that can use only so many threads. A count that the user has set stands. */
int options_threads_up_to(const struct options *options, int useful);

#endif
