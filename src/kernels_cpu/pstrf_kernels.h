/* The steps of pivoted Cholesky, on views in host memory. */
#ifndef ASHLAR_KERNELS_CPU_PSTRF_KERNELS_H
#define ASHLAR_KERNELS_CPU_PSTRF_KERNELS_H

#include "base/view.h"

/* The panel and the column have room for whole slivers of rows. */
struct pstrf_steps {
    struct view l;       /* from column `step` on, the lower triangle of a Hermitian matrix */
    struct view panel;   /* L's columns from `begin` on; packed, or plain and no adjoint */
    void *column;        /* scratch */
    double *diagonal;    /* the pivots so far, and then the Schur complement's */
    int64_t *order;      /* as ashlar_dpstrf's piv */
    int64_t begin, step; /* the panel's first column, and the one in the making */
    int64_t partner;     /* the row that this step's pivot was in */
};

struct pstrf_kernels {
    /* Exchanges `step` and `partner` in the order, the diagonal and the panel. */
    void (*bring_forward)(const struct pstrf_steps *s);

    /* Then for some rows below the step's: exchanges them in the rest of L, makes the panel's next
     * column, and updates the diagonal. Returns the best pivot among them. Two calls for one step
     * share no sliver. */
    int64_t (*make_rows)(const struct pstrf_steps *s, int64_t first, int64_t end);

    /* A panel that began at 0 goes to L, less its diagonal. */
    void (*store)(const struct pstrf_steps *s);
};

/* Ties go to the first, as in LAPACK. NaN beats all. */
static inline bool pivot_beats(double challenger, double best)
{
    return !(challenger <= best) && !__builtin_isnan(best);
}

static inline int64_t best_pivot(const double *diagonal, int64_t first, int64_t end)
{
    for (int64_t best = first, i;; best = i) {
        double largest = diagonal[best];
        for (i = best + 1; i < end && diagonal[i] <= largest;)
            i++;
        if (i == end || __builtin_isnan(largest))
            return best;
    }
}

#endif
