/* A correction errs in every unknown by a few roundings of its largest entry. Two things let the
 * small unknowns settle all the same. Equations that hold already ask for nothing, so each
 * correction is far smaller than the last. And what is left of an unknown that should be 0 is
 * cleared. */
#include "tools/ashlar/solve/refinement.h"

#include "tools/common/failure.h"

#include <float.h>
#include <stdlib.h>

enum { MOST_STEPS = 200, MOST_IDLE_STEPS = 4, SHAKES = 4 };

struct column {
    long double unit;        /* its largest scaled residual */
    long double least, most; /* its smallest correction so far, and its largest */
    int idle_steps;          /* since the smallest */
    double error;            /* before the latest one */
    bool is_done;
};

struct refinement {
    const struct scaled_factors *factors;
    struct iterate z;
    long double *scales; /* of z's rows */
    struct matrix w;     /* the corrections: scaled, in units, and in the factors' order */
    struct column *columns;
};

static void find_corrections(struct refinement *r)
{
    const int64_t height = r->z.height, *place = r->factors->scaling.place;
    for (int64_t k = 0; k < r->z.columns; k++) {
        const wide *residuals = r->z.residuals + k * height;
        long double unit = LDBL_MIN;
        for (int64_t i = 0; i < height; i++)
            unit = fmaxl(unit, size_of(residuals[i]) * r->scales[i]);
        r->columns[k].unit = unit = ldexpl(1, ilogbl(unit));
        for (int64_t i = 0; i < height; i++)
            set_entry(&r->w, place[i], k, (double complex)(residuals[i] * r->scales[i] / unit));
    }
    factorization_solve(&r->factors->f, &r->w);
    for (int64_t k = 0; r->factors->is_unweighted && k < r->z.columns; k++)
        for (int64_t i = 0; i < r->z.system->a.rows; i++)
            set_entry(&r->w, i, k, 0);
}

static wide correction(const struct refinement *r, int64_t i, int64_t k)
{
    return entry(&r->w, r->factors->scaling.place[i], k) * (r->scales[i] * r->columns[k].unit);
}

/* `doubt` is the share of a correction that may be error. */
static void correct(struct refinement *r, int64_t k, double doubt)
{
    struct column *column = &r->columns[k];
    long double largest = 0;
    for (int64_t i = 0; i < r->z.height; i++)
        largest = fmaxl(largest, larger_part(entry(&r->w, i, k)) * column->unit);
    column->most = fmaxl(column->most, largest);
    /* What a zero ignores. Without weights, equations that are met only to their rounding keep
     * asking for small changes. With them, a halt shows that the small changes are real. */
    const long double blur = r->factors->is_unweighted ? column->most
                             : column->idle_steps      ? 0
                                                       : largest;
    for (int64_t i = 0; i < r->z.height; i++) {
        wide *x = &r->z.unknowns[k * r->z.height + i], d = correction(r, i, k);
        *x = size_of(*x + d) < doubt * (*x == 0 ? blur * r->scales[i] : size_of(d)) ? 0 : *x + d;
    }
    column->idle_steps = largest < column->least / 2 ? 0 : column->idle_steps + 1;
    column->least = fminl(column->least, largest);
}

/* Returns whether any column has more to gain. */
static bool measure(struct refinement *r)
{
    bool goes_on = false;
    iterate_measure(&r->z);
    for (int64_t k = 0; k < r->z.columns; k++) {
        struct column *column = &r->columns[k];
        const double error = r->z.errors[k], enough = 4 * r->z.noise;
        column->is_done |= error <= enough || isinf(error) ||
                           column->idle_steps >= MOST_IDLE_STEPS ||
                           (error <= 2 * enough + DBL_EPSILON && error > column->error / 2);
        column->error = error;
        goes_on |= !column->is_done;
    }
    return goes_on;
}

/* An entry stays infinite only if the true one is. */
static void round_off(struct iterate *z, struct matrix *x)
{
    for (int64_t k = 0; k < z->columns; k++)
        for (int64_t i = 0; i < x->rows; i++) {
            wide *unknown = &z->unknowns[k * z->height + first_of_x(z->system) + i];
            const bool may_overflow = !z->system->x_is_small && z->errors[k] < FLT_EPSILON;
            set_entry(x, i, z->first + k, may_overflow || is_finite(*unknown) ? *unknown : 0);
            *unknown = entry(x, i, z->first + k);
        }
}

/* X is measured in the norm in which it is least, or else as it is scaled. There it may be all
 * zeros, and B stands in for it. */
static bool moves_little(const struct refinement *r, int64_t k)
{
    const struct system *system = r->z.system;
    const bool is_tall = system->trans == 'N';
    long double size = 0, change = 0;
    for (int64_t i = first_of_x(system); i < (is_tall ? r->z.height : system->a.rows); i++) {
        const long double unit = is_tall ? r->scales[i] : 1;
        size = fmaxl(size, size_of(r->z.unknowns[k * r->z.height + i]) / unit);
        change = fmaxl(change, size_of(correction(r, i, k)) / unit);
    }
    for (int64_t i = 0; is_tall && i < system->a.rows; i++)
        size = fmaxl(size, size_of(entry(&system->b, i, r->z.first + k)) * r->scales[i] /
                               (1 << MOST_WEIGHT));
    return size == 0 || change <= size / 64;
}

/* One trial may happen to miss the direction that matters. */
static bool survives_rounding(struct refinement *r)
{
    for (r->z.shake = 1; r->z.shake <= SHAKES; r->z.shake++) {
        iterate_measure(&r->z);
        find_corrections(r);
        for (int64_t k = 0; k < r->z.columns; k++)
            if (!moves_little(r, k))
                return false;
    }
    return true;
}

double refine(const struct system *system, const struct scaled_factors *factors, int64_t first,
              int64_t count, struct matrix *x)
{
    struct refinement r = {factors, .z = iterate_make(system, first, count)};
    r.scales = allocate(r.z.height, sizeof *r.scales);
    r.w = matrix_zeros(r.z.height, count, x->is_complex);
    r.columns = allocate(count, sizeof *r.columns);
    for (int64_t i = 0; i < r.z.height; i++)
        r.scales[i] = ldexpl(1, factors->scaling.row[i]);
    for (int64_t k = 0; k < count; k++)
        r.columns[k] = (struct column){.least = INFINITY, .error = INFINITY};
    if (factors->is_unweighted) /* B's own rounding stays in the residuals */
        r.z.noise = fmax(r.z.noise, DBL_EPSILON);

    const double doubt = fmin(0x1p-10, 64 * DBL_EPSILON * factors->condition);
    for (int step = 0; measure(&r) && step < MOST_STEPS; step++) {
        find_corrections(&r);
        for (int64_t k = 0; k < count; k++)
            if (!r.columns[k].is_done)
                correct(&r, k, step > 0 || factors->is_unweighted ? doubt : 0);
    }
    round_off(&r.z, x);
    double residual = iterate_measure(&r.z);
    if (factors->may_be_unequal && !survives_rounding(&r))
        residual = INFINITY;
    iterate_free(&r.z);
    free(r.scales);
    matrix_free(&r.w);
    free(r.columns);
    return residual;
}
