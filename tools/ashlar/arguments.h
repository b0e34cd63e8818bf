/* The option values that tune, scale and predict share. A bad one fails by the option's name. */
#ifndef ASHLAR_COMMAND_ARGUMENTS_H
#define ASHLAR_COMMAND_ARGUMENTS_H

#include "tuner.h"

enum { LARGEST_ORDER = 200000, MOST_LISTED = 64 };

struct list {
    int count;
    int64_t values[MOST_LISTED];
};

int64_t whole_number(const char *option, const char *text, int64_t least, int64_t most);

/* Separated by commas. */
struct list whole_numbers(const char *option, const char *text, int64_t least, int64_t most);

/* `precisions` is letters of "sdcz", and `method` is cholesky, qr or both. */
struct routines chosen_routines(const char *precisions, const char *method);

/* Makes a folder and its parents. */
void make_folder(const char *path);

#endif
