/* Times one level-3 routine or semiring product: the whole call, on a fresh copy of C. */
#include "host/level3.h"

#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/element.h"

static bool parse_name(const char *name, struct level3_case *c)
{
    static const struct {
        const char *stem, *letters;
        enum level3_routine routine;
        ashlar_semiring_kind semiring;
    } names[] = {{"gemm", "sdcz", GEMM, 0},
                 {"symm", "sd", SYMM, 0},
                 {"hemm", "cz", SYMM, 0},
                 {"syrk", "sd", SYRK, 0},
                 {"herk", "cz", SYRK, 0},
                 {"syr2k", "sd", SYR2K, 0},
                 {"her2k", "cz", SYR2K, 0},
                 {"trmm", "sdcz", TRMM, 0},
                 {"trsm", "sdcz", TRSM, 0},
                 {"min-plus", "sd", SEMIRING, ASHLAR_MIN_PLUS},
                 {"max-times", "sd", SEMIRING, ASHLAR_MAX_TIMES}};
    for (size_t i = 0; *name && i < sizeof names / sizeof *names; i++) {
        if (strchr(names[i].letters, *name) && strcmp(name + 1, names[i].stem) == 0) {
            *c = (struct level3_case){names[i].routine, names[i].semiring,
                                      .precision = strcspn("sdcz", (char[]){*name, 0})};
            return true;
        }
    }
    return false;
}

bool parse_level3(const char *text, struct level3_case *c)
{
    static char *const keys[] = {"dma",   "m",   "n",        "k",    "transa", "transb", "upper",
                                 "right", "kib", "barriers", "slow", "landed", NULL};
    int64_t *const fields[] = {NULL,      &c->m,     &c->n,   &c->k,        &c->transa, &c->transb,
                               &c->upper, &c->right, &c->kib, &c->barriers, &c->slow,   &c->landed};
    char copy[200], *rest = copy, *value;
    snprintf(copy, sizeof copy, "%s", text);
    if (!parse_name(strsep(&rest, ","), c))
        return false;
    while (rest && *rest) {
        int key = getsubopt(&rest, keys, &value);
        if (key < 0 || !value ||
            (key ? (*fields[key] = strtoll(value, NULL, 10)) < 0
                 : !(c->dma = ashlar_dma_named(value))))
            return false;
    }
    bool updates = c->routine == SYRK || c->routine == SYR2K;
    bool sided = c->routine == SYMM || c->routine == TRMM || c->routine == TRSM;
    c->m = c->m && !updates ? c->m : c->n;
    c->k = sided ? (c->right ? c->n : c->m) : c->k ? c->k : c->n;
    return c->n > 0 && (c->dma || !(c->kib || c->barriers || c->slow || c->landed)) &&
           (sided || !c->right) && (c->routine != SYMM || !c->transa) &&
           (!c->transb || !(sided || updates));
}

static double flops(const struct level3_case *c)
{
    bool half = c->routine == SYRK || c->routine == TRMM || c->routine == TRSM;
    return (half ? 1.0 : 2.0) * (double)c->m * (double)c->n * (double)c->k *
           (is_complex(c->precision) ? 4 : 1);
}

static struct view new_matrix(const struct level3_case *c, int64_t rows, int64_t cols, bool adjoint,
                              int64_t seed)
{
    if (adjoint)
        return view_adjoint(new_matrix(c, cols, rows, false, seed));
    struct view v =
        view_of(c->precision, malloc(rows * cols * element_bytes(c->precision)), rows, cols, rows);
    if (!v.data)
        abort();
    fill_with_noise(v, seed << 40);
    for (int64_t i = 0; c->routine == SEMIRING && i < rows * cols; i++)
        element_set(v, i, 0,
                    fabs(noise((seed << 40) + i)) *
                        (c->semiring == ASHLAR_MIN_PLUS || seed < 2 ? 1 : 0.5));
    return v;
}

static void set_diagonal(struct view v, double value)
{
    for (int64_t i = 0; i < v.rows; i++)
        element_set(v, i, i, value);
}

/* A heavy diagonal keeps a solve well conditioned. */
static struct level3_arrays new_arrays(const struct level3_case *c)
{
    enum shape triangle = c->upper ? SHAPE_UPPER : SHAPE_LOWER;
    struct level3_arrays x = {.c = new_matrix(c, c->m, c->n, false, 2)};
    if (c->routine == SYRK || c->routine == SYR2K) {
        x.a = new_matrix(c, c->n, c->k, c->transa, 0);
        x.b = new_matrix(c, c->n, c->k, c->transa, 1);
        x.c.shape = triangle;
        set_diagonal(x.c, 1);
    } else if (c->routine == GEMM || c->routine == SEMIRING) {
        x.a = new_matrix(c, c->m, c->k, c->transa, 0);
        x.b = new_matrix(c, c->k, c->n, c->transb, 1);
    } else {
        x.a = view_shaped(new_matrix(c, c->k, c->k, false, 0), triangle);
        x.b = new_matrix(c, c->m, c->n, false, 1);
        set_diagonal(x.a, c->routine == TRSM ? 4 * sqrt((double)c->k) : 1);
        x.a = c->transa ? view_adjoint(x.a) : x.a;
    }
    return x;
}

/* With `landed` the cores are taken to be unable to read global memory. */
static ashlar_scratchpad *new_pad(const struct level3_case *c)
{
    bool packs = c->dma == ashlar_dma_named("memcpy") && !c->landed;
    ashlar_scratchpad *pad = NULL;
    if (c->dma && (ashlar_scratchpad_create(NULL, slowed(c->dma, c->slow), NULL,
                                            c->kib ? c->kib << 10 : ASHLAR_AUTO, &pad) ||
                   ashlar_scratchpad_set(pad, ASHLAR_SCRATCHPAD_SCHEDULE, c->barriers != 0) ||
                   ashlar_scratchpad_set(pad, ASHLAR_SCRATCHPAD_CORES_READ_GLOBAL, packs))) {
        fprintf(stderr, "%s\n", ashlar_last_error());
        exit(EXIT_FAILURE);
    }
    return pad;
}

/* One untimed call comes first. Every result is checked, unless it has the bits of the last one. */
void run_level3(struct bench_state *state, const void *argument)
{
    const struct level3_case *c = argument;
    struct level3_arrays x = new_arrays(c);
    struct view old = view_shaped(new_matrix(c, c->m, c->n, false, 2), x.c.shape);
    size_t bytes = c->m * c->n * element_bytes(c->precision);
    memcpy(old.data, x.c.data, bytes);
    ashlar_scratchpad *pad = new_pad(c);
    library_go_serial(false);
    level3_call(c, pad, &x);

    double fastest = INFINITY, worst = 0;
    uint64_t checked = 0;
    while (bench_next(state)) {
        memcpy(x.c.data, old.data, bytes);
        double start = omp_get_wtime();
        bool called = level3_call(c, pad, &x);
        double seconds = omp_get_wtime() - start;
        uint64_t sum = checksum(x.c);
        double residual = sum == checked ? 0 : level3_residual(c, &x, old);
        checked = sum;
        if (called && residual < RESIDUAL_LIMIT)
            bench_took(state, seconds);
        else
            bench_fail(state, called ? "the result is wrong" : "the call failed");
        fastest = fmin(fastest, seconds);
        worst = fmax(worst, residual);
    }
    bench_counter(state, "gflops", flops(c) / fastest / 1e9);
    bench_counter(state, "residual", worst);
    bench_label(state, library_description());
    ashlar_scratchpad_destroy(pad);
    free(x.a.data);
    free(x.b.data);
    free(x.c.data);
    free(old.data);
}
