/* Affine functions of a nest's loop counters and integer variables. */
#ifndef ASHLAR_TOOLS_TRANSLATE_MODEL_AFFINE_H
#define ASHLAR_TOOLS_TRANSLATE_MODEL_AFFINE_H

#include <ashlar/streaming.h>
#include <stdbool.h>

/* The terms are the counters from the outermost in, then the variables, then the constant. */
enum {
    MOST_LOOPS = ASHLAR_NEST_LOOPS,
    MOST_VARIABLES = 48,
    CONSTANT = MOST_LOOPS + MOST_VARIABLES
};

struct affine {
    int64_t of[CONSTANT + 1];
};

struct affine affine_term(int term, int64_t coefficient);

/* x + factor * y */
struct affine affine_sum(struct affine x, int64_t factor, struct affine y);

struct affine affine_successor(struct affine x);

bool affine_equal(struct affine x, struct affine y);
bool affine_is_constant(struct affine x);

/* The set of counters in x, as bits. */
unsigned affine_counters(struct affine x);

/* Text for C or for isl, given a name for each term but the constant. */
const char *affine_text(struct affine x, const char *const *names);

#endif
