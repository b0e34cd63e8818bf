/* A machine table: a machine's rates, and the choices that the tuner made for it. A profile is the
 * table of the machine that it runs on. docs/tuning.md has the file's format. */
#ifndef ASHLAR_PLAN_TABLE_H
#define ASHLAR_PLAN_TABLE_H

#include <ashlar/ashlar.h>

#include "algorithms/factorizations.h"
#include "runtime/timing/rates.h"

#define TABLE_FORMAT "ashlar-machine"

enum { TABLE_VERSION = 1, SIZE_CLASSES = 16, CAUSE_BYTES = 400 };

/* For orders within a factor of sqrt 2 of `size`. Any other field may be ASHLAR_AUTO. */
struct host_choice {
    int64_t size, tile, narrow_width, inner_block, kernels;
};

/* B and B_h as tuned at order `size` on all the cores and GPUs. A size of 0 means not tuned. */
struct gpu_choice {
    int64_t size, tile, host_width;
    int64_t from_size; /* the order from which the GPUs pay, or ASHLAR_AUTO if they never did */

    /* The orders from which updates in integers won, and up to which they lost; or not positive. */
    int64_t integers_from, floats_to;
};

static inline bool was_tuned_in_integers(const struct gpu_choice *choice)
{
    return choice->integers_from > 0 && choice->integers_from <= choice->size;
}

struct choices {
    int class_count;
    struct host_choice classes[SIZE_CLASSES];
    struct gpu_choice gpus;
};

struct table {
    struct machine_rates rates;
    int assumed, published; /* how many of its numbers are marked so */
    struct choices choices[FACTORIZATIONS][PRECISIONS];
};

/* The file's names. */

static inline const char *work_name(enum work work)
{
    return (const char *[]){"gemm", "trsm", "potrf", "ssrfb", "geqrt", "getrf", "integer"}[work];
}

static inline const char *precision_name(enum precision precision)
{
    return (const char *[]){"s", "d", "c", "z"}[precision];
}

static inline bool has_rates(const struct processor *processor, enum factorization_kind kind,
                             enum precision precision)
{
    for (enum work work = 0; work < ARITHMETIC_KINDS; work++)
        if (has_work(kind, work) && curve_of(processor, precision, work)->count == 0)
            return false;
    return true;
}

/* Reads a file, and checks every range. False gives the cause. */
__attribute__((visibility("default"))) bool
ashlar_private_table_read(const char *path, struct table *table, char cause[static CAUSE_BYTES]);

#endif
