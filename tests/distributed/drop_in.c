/* A ScaLAPACK program, linked with the drop-in before the real library, on four processes. It
 * covers what ScaLAPACK's test programs leave out: posv, submatrices, and calls that are passed on.
 */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "distributed/cyclic.h"

void Cblacs_get(int context, int what, int *value);
void Cblacs_gridinit(int *context, const char *order, int rows, int cols);
void Cblacs_gridinfo(int context, int *rows, int *cols, int *row, int *col);
void Cblacs_gridexit(int context);
void pdposv_(const char *uplo, const int *n, const int *nrhs, double *a, const int *ia,
             const int *ja, const int *desca, double *b, const int *ib, const int *jb,
             const int *descb, int *info);

enum { BLOCK = 4, ORDER = 21, NRHS = 5, ROOM = 12 };

static int context;

static struct dense embedded(struct dense a, int64_t row, int64_t col)
{
    struct dense whole = random_matrix('d', a.rows + ROOM, a.cols + ROOM);
    for (int64_t j = 0; j < a.cols; j++)
        for (int64_t i = 0; i < a.rows; i++)
            *at(whole, row + i, col + j) = *at(a, i, j);
    return whole;
}

static const int *descriptor(struct part p)
{
    int *d = keep(9, sizeof *d);
    const int64_t entries[] = {1,
                               context,
                               p.rows,
                               p.cols,
                               p.layout.row_block,
                               p.layout.col_block,
                               p.layout.first_row,
                               p.layout.first_col,
                               p.layout.ld};
    for (int i = 0; i < COUNT(entries); i++)
        d[i] = (int)entries[i];
    return d;
}

/* A starts in (ia, ja) and B in (ia, jb), from 1. Gives `info`, and checks the solution if it is 0.
 */
static int posv(const char *uplo, struct dense a, int ia, int ja, int jb)
{
    struct dense b = random_matrix('d', ORDER, NRHS), around = embedded(b, ia - 1, jb - 1);
    struct part f = scatter('d', embedded(a, ia - 1, ja - 1), random_layout(BLOCK));
    struct part x = scatter('d', around, f.layout);
    int info = -1;
    pdposv_(uplo, &(int){ORDER}, &(int){NRHS}, f.local.data, &ia, &ja, descriptor(f), x.local.data,
            &ia, &jb, descriptor(x), &info);
    struct dense after = gather(x), solution = part(after, ia - 1, jb - 1, ORDER, NRHS);
    if (info == 0)
        expect_small(solve_ratio('d', a, solution, b));
    for (int64_t j = 0; j < after.cols; j++)
        for (int64_t i = 0; i < after.rows; i++)
            expect((i >= ia - 1 && i < ia - 1 + ORDER && j >= jb - 1 && j < jb - 1 + NRHS) ||
                   *at(after, i, j) == *at(around, i, j));
    return info;
}

/* The thread count of Ashlar's latest call is 0 if it refused. */
static bool ashlar_did_it(void)
{
    return statistic(ASHLAR_STATISTIC_THREADS) > 0;
}

static void submatrices_on_block_edges_are_ashlars_and_the_rest_are_passed_on(void **state)
{
    (void)state;
    for (int round = 0; round < 3; round++) {
        int sides[4];
        Cblacs_get(0, 0, &context);
        Cblacs_gridinit(&context, round ? "Column" : "Row", 1 << round, 4 >> round);
        Cblacs_gridinfo(context, &sides[0], &sides[1], &sides[2], &sides[3]);
        world =
            (struct world){.rows = sides[0], .cols = sides[1], .row = sides[2], .col = sides[3]};
        seed_random(round);
        struct dense a = dominant_matrix('d', ORDER);
        expect(posv("L", a, 1, 1, 1) == 0 && ashlar_did_it());
        expect(posv("u", a, 1 + BLOCK, 1 + 2 * BLOCK, 1 + 3 * BLOCK) == 0 && ashlar_did_it());
        expect(posv("L", a, 1, 1, 2) == 0 && !ashlar_did_it());
        expect(posv("L", a, 2, 1, 1) < 0 && !ashlar_did_it());
        expect_equal(posv("X", a, 1, 1, 1), -1);
        *at(a, 9, 9) = -1;
        expect(posv("U", a, 1 + BLOCK, 1, 1) == 10 && ashlar_did_it());
        Cblacs_gridexit(context);
        free_kept();
    }
}

/* Replaces ScaLAPACK's, which prints. */
__attribute__((visibility("default"))) void pxerbla_(void);
void pxerbla_(void)
{
}

/* The integer arguments of a solve, with both descriptors. */
enum { N, RIGHT_SIDES, IA, JA, DESCA, IB = DESCA + 9, JB, DESCB, INTEGERS = DESCB + 9 };
enum { CTXT = 1, MB = 4 };

/* The arrays are zero, and large enough for any of the test's arguments. */
static int info_of(void *library, const char *symbol, const int *x)
{
    enum { ELEMENTS = 1024 };
    void *a = keep(ELEMENTS, 16), *b = keep(ELEMENTS, 16), *routine = dlsym(library, symbol);
    void (*factor)(const char *, const int *, void *, const int *, const int *, const int *, int *,
                   size_t);
    void (*solve)(const char *, const int *, const int *, void *, const int *, const int *,
                  const int *, void *, const int *, const int *, const int *, int *, size_t);
    *(void **)&factor = *(void **)&solve = routine;
    int info = 99;
    if (strstr(symbol, "potrf"))
        factor("L", &x[N], a, &x[IA], &x[JA], &x[DESCA], &info, 1);
    else
        solve("L", &x[N], &x[RIGHT_SIDES], a, &x[IA], &x[JA], &x[DESCA], b, &x[IB], &x[JB],
              &x[DESCB], &info, 1);
    free_kept();
    return info;
}

/* Changes one argument in each of several ways, on all the processes or on one. Gives the number of
 * refusals. ScaLAPACK itself hangs on a context that is bad on one process, and posv divides by B's
 * MB before it checks it. */
static int compare_checks(void *real, const char *symbol, int n, int changed, bool everywhere)
{
    const int valid[INTEGERS] = {n,  n, 1, 1, 1,       context, 16, 16,    BLOCK, BLOCK, 0, 0,
                                 16, 1, 1, 1, context, 16,      16, BLOCK, BLOCK, 0,     0, 16};
    const int v = valid[changed], values[] = {-BLOCK + 1, -1, 0, 2, v + 1, v + 2 * BLOCK, 17};
    bool is_context = changed == DESCA + CTXT || changed == DESCB + CTXT;
    int refusals = 0;
    for (int k = 0; k < COUNT(values); k++) {
        if ((is_context && !everywhere) || (changed == DESCB + MB && values[k] == 0))
            continue;
        int x[INTEGERS];
        memcpy(x, valid, sizeof x);
        x[changed] = everywhere || world.rank == 3 ? values[k] : v;
        describe_case("%s, n = %d: integer %d is %d on %s", symbol, n, changed, values[k],
                      everywhere ? "all" : "one");
        int info = info_of(real, symbol, x);
        expect_equal(info_of(RTLD_DEFAULT, symbol, x), info);
        refusals += info < 0;
    }
    return refusals;
}

/* With n = 3 one block holds the whole matrix, whatever its size. */
static void every_bad_argument_gets_the_real_librarys_info(void **state)
{
    (void)state;
    static const char *const symbols[] = {"pspotrf_", "pdpotrs_", "pdposv_",
                                          "pzpotrf_", "pcpotrs_", "pzposv_"};
    static const int orders[] = {3, 0, 6};
    void *real = dlopen(REAL_SCALAPACK, RTLD_LAZY | RTLD_NOLOAD);
    expect(real && dlsym(real, "pdposv_") != dlsym(RTLD_DEFAULT, "pdposv_"));
    Cblacs_get(0, 0, &context);
    Cblacs_gridinit(&context, "Row", 2, 2);
    for (int s = 0; s < COUNT(symbols); s++) {
        int refusals = 0;
        for (int i = 0; i < 2 * INTEGERS * (s < 3 ? COUNT(orders) : 1); i++)
            refusals += compare_checks(real, symbols[s], orders[i / 2 / INTEGERS], i / 2 % INTEGERS,
                                       i % 2 == 0);
        expect(refusals > 0);
    }
    Cblacs_gridexit(context);
}

int main(void)
{
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &world.rank);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_bad_argument_gets_the_real_librarys_info),
        cmocka_unit_test(submatrices_on_block_edges_are_ashlars_and_the_rest_are_passed_on)};
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    MPI_Finalize();
    return failed != 0;
}
