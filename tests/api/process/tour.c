#include "api/process/tour.h"

#include <ashlar/streaming.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernels.h"

/* Integers and pointers are passed alike, and the caller removes them, so one type serves all. A
 * real has a register of its own, wherever it stands, and a float is read from that one's low half.
 */
typedef intptr_t word;
typedef int routine(word, word, word, word, word, word, word, word, word, word, word, word, word,
                    word, double);
enum { WORDS = 14, WORK = 1 << 16 };

struct operands {
    struct tour *tour;
    char type;
    int n;
    word a, b, c, tau, work;
};

void tour_prepare(void)
{
    if (!dlopen(LAPACK_DROP_IN, RTLD_NOW | RTLD_GLOBAL) ||
        !dlopen(BLAS_DROP_IN, RTLD_NOW | RTLD_GLOBAL)) {
        print_error("%s\n", dlerror());
        abort();
    }
}

static bool is_complex_type(char type)
{
    return type == 'c' || type == 'z';
}

static size_t matrix_bytes(const struct operands *o)
{
    return (size_t)o->n * o->n * (o->type == 's' ? 4 : o->type == 'z' ? 16 : 8);
}

/* Real, symmetric and dominant. */
static void fill(const struct operands *o, word matrix)
{
    int parts = is_complex_type(o->type) ? 2 : 1;
    for (int i = 0; i < o->n * o->n * parts; i++) {
        int row = i / parts % o->n, col = i / parts / o->n;
        float value = i % parts ? 0 : (float)(row == col ? 3 * o->n : (row + col) % 3);
        if (o->type == 's' || o->type == 'c')
            ((float *)matrix)[i] = value;
        else
            ((double *)matrix)[i] = value;
    }
}

static void digest(struct tour *tour, const void *data, size_t bytes)
{
    for (size_t i = 0; i < bytes / 4; i++)
        tour->digest = tour->digest * 1000003 + ((const uint32_t *)data)[i];
}

/* `name` has a place for the precision's letter. B is fresh for each call, and a real is 1/2. */
static int call(const struct operands *o, const char *name, const word w[WORDS])
{
    char symbol[32];
    routine *function;
    union {
        double as_double;
        float as_float;
    } half = {0.5};
    if (o->type == 's' || o->type == 'c')
        half.as_float = 0.5F;
    snprintf(symbol, sizeof symbol, "%s", name);
    *strchr(symbol, '?') = o->type;
    *(void **)&function = dlsym(RTLD_DEFAULT, symbol);
    fill(o, o->b);
    int result = function(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11],
                          w[12], w[13], half.as_double);
    digest(o->tour, (void *)o->a, matrix_bytes(o));
    digest(o->tour, (void *)o->b, matrix_bytes(o));
    return result;
}

#define CALL(name, ...) call(o, name, (word[WORDS]){__VA_ARGS__})
#define C_CALL(name, ...) (o->tour->failures += CALL("ashlar_?" name, 0, __VA_ARGS__) != 0)

static void visit_cholesky(const struct operands *o, int layout)
{
    word n = o->n, a = o->a, b = o->b;
    double logdet;
    fill(o, a);
    C_CALL("potrf", layout, 'L', n, a, n);
    C_CALL("potrs", layout, 'L', n, n, a, n, b, n);
    C_CALL("trtrs", layout, 'L', 'T', 'N', n, n, a, n, b, n);
    C_CALL("pologdet", n, a, n, (word)&logdet);
    C_CALL("potri", layout, 'L', n, a, n);
    fill(o, a);
    if (o->type == 'd')
        C_CALL("sposv", layout, 'U', n, n, a, n, b, n, o->c, n);
    if (o->type == 'z')
        C_CALL("cposv", layout, 'U', n, n, a, n, b, n, o->c, n);
    C_CALL("posv", layout, 'U', n, n, a, n, b, n);
}

static void visit_pivoting(const struct operands *o, int layout)
{
    word n = o->n, a = o->a, b = o->b, pivots = o->work, rank;
    double logdet;
    fill(o, a);
    C_CALL("gesv", layout, n, n, a, n, pivots, b, n);
    fill(o, a);
    C_CALL("getrf", layout, n, n, a, n, pivots);
    C_CALL("getrs", layout, 'T', n, n, a, n, pivots, b, n);
    C_CALL("gecon", layout, 'I', n, a, n, o->tau);
    C_CALL("gelogdet", n, a, n, pivots, (word)&logdet, o->tau);
    C_CALL("getri", layout, n, a, n, pivots);
    fill(o, a);
    C_CALL("pstrf", layout, 'U', n, a, n, pivots, (word)&rank);
    C_CALL("poupdate", layout, 'U', n, 2, b, n, a, n);
    fill(o, a);
    C_CALL("poappend", layout, 'L', 2, n - 2, a, n);
    fill(o, a);
    memset((void *)pivots, 0, n * sizeof(int64_t));
    C_CALL("geqp3", layout, n, n, a, n, pivots, o->tau);
    fill(o, a);
    memset((void *)pivots, 0, n * sizeof(int64_t));
    C_CALL("gelsy", layout, n, n, n, a, n, b, n, pivots, (word)&rank);
}

static void visit_qr(const struct operands *o, int layout)
{
    word n = o->n, a = o->a, b = o->b, qr = 0;
    fill(o, a);
    C_CALL("geqrf", layout, n, n, a, n, o->tau);
    if (is_complex_type(o->type)) {
        C_CALL("unmqr", layout, 'R', 'N', n, n, n, a, n, o->tau, b, n);
        C_CALL("ungqr", layout, n, n, n, a, n, o->tau);
    } else {
        C_CALL("ormqr", layout, 'R', 'N', n, n, n, a, n, o->tau, b, n);
        C_CALL("orgqr", layout, n, n, n, a, n, o->tau);
    }
    C_CALL("gels", layout, 'N', n, n, n, a, n, b, n);
    fill(o, a);
    C_CALL("qr_factor", layout, ASHLAR_TREE_BINARY, n, n, a, n, (word)&qr);
    C_CALL("trcon", layout, 'I', 'U', 'N', n, a, n, o->tau);
    C_CALL("qr_apply", qr, 'L', 'N', n, n, a, n, b, n);
    C_CALL("qr_form", qr, n, a, n, b, n);
    C_CALL("qr_solve", qr, 'N', n, a, n, b, n);
    ashlar_qr_destroy((ashlar_qr *)qr);
}

/* The matrices are A's two blocks on the diagonal. */
static void visit_batches(const struct operands *o, int layout)
{
    word ld = o->n, n = ld / 2, a = o->a, b = o->b, ipiv = o->work, stride = n * ld + n;
    fill(o, a);
    C_CALL("potrf_batch", layout, 'L', n, a, ld, stride, 2);
    C_CALL("potrs_batch", layout, 'L', n, n, a, ld, stride, b, ld, n, 2);
    fill(o, a);
    C_CALL("posv_batch", layout, 'U', n, n, a, ld, stride, b, ld, n, 2);
    fill(o, a);
    C_CALL("getrf_batch", layout, n, n, a, ld, stride, ipiv, n, 2);
    C_CALL("getrs_batch", layout, 'T', n, n, a, ld, stride, ipiv, n, b, ld, n, 2);
    C_CALL("gesv_batch", layout, n, n, a, ld, stride, ipiv, n, b, ld, n, 2);
    C_CALL("geqrf_batch", layout, n, n, a, ld, stride, o->tau, n, 2);
    fill(o, a);
    C_CALL("gels_batch", layout, 'N', n, n, n, a, ld, stride, b, ld, n, 2);
}

/* A tiny dsposv goes to the real library. Any element of A serves as a scalar. */
static void visit_drop_ins(const struct operands *o)
{
    int info = 0, steps, lwork = WORK;
    word n = (word)&o->n, a = o->a, b = o->b, c = o->c, left = (word) "L", no = (word) "N";
    fill(o, a);
    fill(o, c);
    CALL("?gemm_", no, no, n, n, n, a, a, n, c, n, a, b, n);
    CALL("?symm_", left, left, n, n, a, a, n, c, n, a, b, n);
    CALL("?syrk_", left, no, n, n, a, a, n, a, b, n);
    CALL("?syr2k_", left, no, n, n, a, a, n, c, n, a, b, n);
    CALL("?trmm_", left, left, no, no, n, n, a, a, n, b, n);
    CALL("?trsm_", left, left, no, no, n, n, a, a, n, b, n);
    if (o->type == 'd')
        CALL("?sposv_", left, n, n, a, n, b, n, c, n, o->tau, o->work, (word)&steps, (word)&info);
    o->tour->failures += info != 0;
    CALL("?potrf_", left, n, a, n, (word)&info);
    o->tour->failures += info != 0;
    fill(o, a);
    CALL("?gels_", no, n, n, n, a, n, b, n, o->work, (word)&lwork, (word)&info);
    o->tour->failures += info != 0;
}

static void visit_routines(struct tour *tour, char type, int n)
{
    struct operands o = {.tour = tour, .type = type, .n = n};
    word *arrays[] = {&o.a, &o.b, &o.c, &o.tau, &o.work};
    for (int i = 0; i < COUNT(arrays); i++)
        *arrays[i] = (word)allocate((int64_t)n * n + WORK, 16);
    for (int layout = ASHLAR_ROW_MAJOR; layout <= ASHLAR_COL_MAJOR; layout++) {
        visit_cholesky(&o, layout);
        visit_pivoting(&o, layout);
        visit_qr(&o, layout);
        visit_batches(&o, layout);
    }
    visit_drop_ins(&o);
    for (int i = 0; i < COUNT(arrays); i++)
        free((void *)*arrays[i]);
}

static int take_first(void *user, const char *mapping, double cycles)
{
    (void)user, (void)mapping, (void)cycles;
    return 1;
}

static void visit_streaming(struct tour *tour, ashlar_context *context)
{
    static struct example e;
    ashlar_chip *chip = NULL;
    ashlar_scratchpad *pad = NULL;
    double cycles = 0;
    make_jacobi_2d(&e, 66);
    tour->failures +=
        ashlar_chip_load(CHIP, &chip) ||
        ashlar_stream_rank(chip, &e.nest, "tile=16", take_first, NULL) ||
        ashlar_stream_simulate(chip, &e.nest, "tile=16", &cycles) ||
        ashlar_scratchpad_create(context, ashlar_dma_named("threads"), NULL, 1 << 16, &pad) ||
        ashlar_stream(pad, &e.nest, "*=local:double,tile=16");
    digest(tour, e.arrays[1].data, 4 * e.elements[1]);
    ashlar_scratchpad_destroy(pad);
    ashlar_chip_destroy(chip);
    example_free(&e);
}

static void visit_the_rest(struct tour *tour)
{
    ashlar_context *context = NULL;
    const char *text;
    void *pinned = NULL;
    int64_t count;
    tour->failures += ashlar_context_create(&context) || ashlar_set_trace(context, "/dev/null") ||
                      ashlar_set_profile(context, PROFILES) ||
                      ashlar_profile_describe(context, &text) || ashlar_blas_describe(&text) ||
                      ashlar_get_option(context, ASHLAR_OPTION_NUM_THREADS, &count) ||
                      ashlar_pinned_allocate(context, 1, &pinned);
    ashlar_pinned_free(pinned);
    visit_streaming(tour, context);
    ashlar_context_destroy(context);
    ashlar_context_release(NULL);
}

void take_tour(struct tour *tour)
{
    for (const char *type = "sdcz"; *type; type++) {
        visit_routines(tour, *type, 4);
        visit_routines(tour, *type, 26);
        visit_routines(tour, *type, (int)tour->order);
    }
    visit_the_rest(tour);
}
