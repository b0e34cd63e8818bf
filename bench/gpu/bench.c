/* Times Ashlar on one GPU beside NVIDIA's libraries. A figure is the better of two runs, both of
 * which are checked, so it leaves out start-up and allocation on either side. */
#include "problem.h"

#include "api/experiment.h"

#include <ashlar/ashlar.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { RUNS = 2, TALL_COLS = 128 };

static struct problem problem;
static char size[32]; /* of the problem, as text */
static double *work;
static void *scalars;
static bool all_right = true;

struct timing {
    double seconds, residual;
};

static const struct timing no_timing = {INFINITY, 0};

static void include(struct timing *timing, double elapsed, double residual)
{
    timing->seconds = fmin(timing->seconds, elapsed);
    if (isnan(residual) || residual > timing->residual)
        timing->residual = residual;
}

static void report(const char *routine, const char *how, double operations, struct timing timing)
{
    bool right = timing.residual < RESIDUAL_LIMIT;
    all_right &= right;
    say("%-6s %-12s %-56s %8.4f s %9.1f GFLOP/s  residual %.2g%s", routine, size, how,
        timing.seconds, 1e-9 * operations / timing.seconds, timing.residual,
        right ? "" : "  WRONG");
}

static size_t matrix_bytes(void)
{
    return problem.m * problem.n * sizeof(double);
}

/* Returns the rate. */
static double time_gemm(void)
{
    int64_t n = problem.n;
    double *a = device_array(n * n), *c = device_array(n * n);
    struct timing timing = no_timing;
    upload(problem.a, a, n * n);
    for (int run = 0; run < RUNS; run++) {
        double start = seconds();
        multiply(n, n, a, a, c);
        double elapsed = seconds_when_idle() - start;
        download(c, work, n * n);
        include(&timing, elapsed, square_residual(&problem, work));
    }
    report("dgemm", "cuBLAS, on the device", 2 * pow((double)n, 3), timing);
    MUST(cudaFree(a));
    MUST(cudaFree(c));
    return 2 * pow((double)n, 3) / timing.seconds;
}

/* Returns the time with the copies, and gives that without. */
static double time_cusolver(enum method method, const char *memory, double *resident)
{
    int64_t m = problem.m, n = problem.n;
    struct factorization f = factorization_new(method, m, n);
    struct timing whole = no_timing, alone = no_timing;
    for (int run = 0; run < RUNS; run++) {
        memcpy(work, problem.a, matrix_bytes());
        double start = seconds();
        upload(work, f.a, m * n);
        double uploaded = seconds();
        factorization_start(&f);
        double factored = seconds_when_idle();
        download(f.a, work, m * n);
        if (method != CHOLESKY)
            download(f.scalars, scalars, n);
        double end = seconds();
        MUST(factorization_info(&f));
        double residual = factor_residual(&problem, method, work, scalars);
        include(&whole, end - start, residual);
        include(&alone, factored - uploaded, residual);
    }
    factorization_free(&f);

    char how[64];
    snprintf(how, sizeof how, "copy + cuSOLVER + copy, %s", memory);
    report(routine_of(method), how, flops(method, m, n), whole);
    report(routine_of(method), "  of which cuSOLVER", flops(method, m, n), alone);
    *resident = alone.seconds;
    return whole.seconds;
}

static void must_succeed(ashlar_status status)
{
    if (status != ASHLAR_SUCCESS) {
        fprintf(stderr, "%s\n", ashlar_last_error());
        exit(EXIT_FAILURE);
    }
}

static int64_t statistic(ashlar_statistic which)
{
    int64_t value = 0;
    must_succeed(ashlar_last_statistic(which, &value));
    return value;
}

/* `array` is `work`, or device memory. */
static double time_ashlar(enum method method, double *array, const char *memory)
{
    int64_t m = problem.m, n = problem.n;
    struct timing timing = no_timing;
    for (int run = 0; run < RUNS; run++) {
        if (array == work)
            memcpy(work, problem.a, matrix_bytes());
        else
            upload(problem.a, array, m * n);
        double start = seconds();
        must_succeed(
            method == CHOLESKY ? ashlar_dpotrf(NULL, ASHLAR_COL_MAJOR, 'L', n, array, n, NULL)
            : method == LU ? ashlar_dgetrf(NULL, ASHLAR_COL_MAJOR, m, n, array, m, scalars, NULL)
                           : ashlar_dgeqrf(NULL, ASHLAR_COL_MAJOR, m, n, array, m, scalars));
        double elapsed = seconds() - start;
        if (array != work)
            download(array, work, m * n);
        include(&timing, elapsed, factor_residual(&problem, method, work, scalars));
    }

    bool on_gpu =
        statistic(ASHLAR_STATISTIC_GPU_TASKS) > 0 && statistic(ASHLAR_STATISTIC_GPU_FAULTS) == 0;
    char how[128];
    snprintf(how, sizeof how, "Ashlar, %s, tile %" PRId64 ", host width %" PRId64 "%s%s", memory,
             statistic(ASHLAR_STATISTIC_TILE), statistic(ASHLAR_STATISTIC_HOST_WIDTH),
             statistic(ASHLAR_STATISTIC_INTEGER_TASKS) ? ", integers" : "",
             on_gpu ? "" : ", GPU UNUSED OR FAILED");
    all_right &= on_gpu;
    report(routine_of(method), how, flops(method, m, n), timing);
    must_succeed(ashlar_context_release(NULL)); /* the next contender needs the GPU's memory */
    return timing.seconds;
}

/* scripts/gpu-check gathers these lines for its report. */
static void say_ratio(enum method method, double ratio, const char *what, const char *memory)
{
    say("%-6s %-12s Ashlar's speed is %.2f times that of %s, %s", routine_of(method), size, ratio,
        what, memory);
}

static void close_problem(void)
{
    free(work);
    free(scalars);
    problem_free(&problem);
}

static void open_problem(int64_t m, int64_t n)
{
    close_problem();
    problem = problem_of(m, n, dominant_matrix(m, n));
    work = host_array(m * n);
    scalars = host_array(n);
    snprintf(size, sizeof size, "%" PRId64 "x%" PRId64, m, n);
}

/* LU comes last, and has rows to exchange. */
static void prepare_for(enum method method)
{
    if (method == LU)
        problem_shuffle(&problem);
}

static double time_with_products(ashlar_products products, double *array)
{
    must_succeed(ashlar_set_option(NULL, ASHLAR_OPTION_GPU_PRODUCTS, products));
    double elapsed = time_ashlar(CHOLESKY, array, "on the device");
    must_succeed(ashlar_set_option(NULL, ASHLAR_OPTION_GPU_PRODUCTS, ASHLAR_AUTO));
    return elapsed;
}

/* With Ashlar's own choices, and then for Cholesky with the products that it did not choose.
 * Returns its time on the device. */
static double compare_method(enum method method)
{
    prepare_for(method);
    double resident, theirs = time_cusolver(method, "pageable", &resident);
    say_ratio(method, theirs / time_ashlar(method, work, "pageable"), "copy + cuSOLVER + copy",
              "pageable");
    double *array = device_array(problem.m * problem.n);
    double ours = time_ashlar(method, array, "on the device");
    say_ratio(method, resident / ours, "cuSOLVER", "on the device");
    if (method == CHOLESKY && statistic(ASHLAR_STATISTIC_INTEGER_TASKS))
        say_ratio(method, time_with_products(ASHLAR_PRODUCTS_FLOAT, array) / ours,
                  "its own in doubles", "on the device");
    else if (method == CHOLESKY)
        say_ratio(method, time_with_products(ASHLAR_PRODUCTS_INTEGER, array) / ours,
                  "its own in integers", "on the device");
    MUST(cudaFree(array));
    return ours;
}

static void compare(int64_t n)
{
    open_problem(n, n);
    for (enum method method = 0; method < METHODS; method++)
        compare_method(method);
}

static void tall(int64_t m)
{
    open_problem(m, TALL_COLS);
    compare_method(QR);
}

/* QR, LU and dgemm have half the order, since they take longest where doubles are slow. */
static void verdict(int64_t n)
{
    const struct proof *proof = ashlar_private_gpu_proof(0);
    const char *cause = proof ? proof->cause : ashlar_last_error();
    say("first use: %s", *cause ? cause : "every primitive and kernel gave the known answer");
    all_right &= !*cause;
    open_problem(n / 2, n / 2);
    double gemm_rate = time_gemm();
    compare_method(QR);
    compare_method(LU);
    open_problem(n, n);
    say_ratio(CHOLESKY, flops(CHOLESKY, n, n) / compare_method(CHOLESKY) / gemm_rate,
              "cuBLAS dgemm", "on the device");
}

static void pinned(int64_t n)
{
    open_problem(n, n);
    MUST(cudaHostRegister(work, matrix_bytes(), cudaHostRegisterPortable));
    for (enum method method = 0; method < METHODS; method++) {
        prepare_for(method);
        double resident, theirs = time_cusolver(method, "pinned", &resident);
        say_ratio(method, theirs / time_ashlar(method, work, "pinned"), "copy + cuSOLVER + copy",
                  "pinned");
        must_succeed(ashlar_set_option(NULL, ASHLAR_OPTION_DIRECT_DOWNLOAD, 1));
        time_ashlar(method, work, "pinned and direct");
        must_succeed(ashlar_set_option(NULL, ASHLAR_OPTION_DIRECT_DOWNLOAD, 0));
    }
    MUST(cudaHostUnregister(work));
}

/* dgemm is at its top rate by a quarter of the order. */
static void large(int64_t n)
{
    open_problem(n / 4, n / 4);
    double gemm_rate = time_gemm();
    open_problem(n, n);
    double whole = time_ashlar(CHOLESKY, work, "pageable");
    say_ratio(CHOLESKY, flops(CHOLESKY, n, n) / whole / gemm_rate, "cuBLAS dgemm", "pageable");
    must_succeed(ashlar_set_option(NULL, ASHLAR_OPTION_GPU_MEMORY, (int64_t)matrix_bytes() / 4));
    const char *capped = "within a quarter of the matrix";
    say_ratio(CHOLESKY, whole / time_ashlar(CHOLESKY, work, capped), "its own uncapped", capped);
}

static void sweep(int64_t n)
{
    open_problem(n, n);
    for (enum method method = 0; method < METHODS; method++) {
        prepare_for(method);
        for (int64_t tiles = 4; tiles <= 32; tiles *= 2) {
            int64_t tile = problem.n / tiles;
            for (int64_t sixteenths = 0; sixteenths <= 1; sixteenths++) {
                must_succeed(ashlar_set_option(NULL, ASHLAR_OPTION_TILE, tile));
                must_succeed(
                    ashlar_set_option(NULL, ASHLAR_OPTION_HOST_WIDTH, tile * sixteenths / 16));
                time_ashlar(method, work, "pageable");
            }
        }
    }
}

/* A figure from the simulator must never pass for a card's, as it would with the wrong plug-in. */
static void give_ashlar_the_card(void)
{
    const char *name, *blas;
    must_succeed(ashlar_gpu_describe(0, &name, NULL));
    must(strcmp(name, card.name) != 0, "the check that Ashlar's plug-in sees the same card");
    must_succeed(ashlar_set_option(NULL, ASHLAR_OPTION_GPUS, 1));

    int64_t threads, kernels;
    must_succeed(ashlar_get_option(NULL, ASHLAR_OPTION_NUM_THREADS, &threads));
    must_succeed(ashlar_get_option(NULL, ASHLAR_OPTION_KERNELS, &kernels));
    must_succeed(ashlar_blas_describe(&blas));
    say("host: %" PRId64 " threads, %s kernels, %s", threads,
        ashlar_kernels_name((ashlar_kernels)kernels), blas);
}

/* The host holds two arrays of the first number of elements, and the device two of the second. */
static bool fits(double on_host, double on_device)
{
    size_t available, total;
    MUST(cudaMemGetInfo(&available, &total));
    double host = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    return 2.2 * on_host * sizeof(double) < host &&
           2.2 * on_device * sizeof(double) < (double)available;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(int64_t n);
    } modes[] = {{"verdict", verdict}, {"compare", compare}, {"tall", tall},
                 {"pinned", pinned},   {"large", large},     {"sweep", sweep}};
    void (*run)(int64_t n) = NULL;
    for (size_t m = 0; argc == 3 && m < sizeof modes / sizeof *modes; m++)
        if (strcmp(argv[1], modes[m].name) == 0)
            run = modes[m].run;
    char *end = NULL;
    int64_t n = run ? strtoll(argv[2], &end, 10) : 0;
    if (n < TALL_COLS || *end) {
        fprintf(stderr,
                "usage: %s verdict|compare|tall|pinned|large|sweep N, with N at least 128\n",
                argv[0]);
        return 2;
    }

    card_open();
    double elements = (double)n * (double)(run == tall ? TALL_COLS : n);
    if (!fits(elements, run == large ? elements / 16 : elements)) {
        say("skipped: n = %" PRId64 " needs more memory than this machine has", n);
        return 77;
    }
    give_ashlar_the_card();
    must_succeed(ashlar_set_stream(NULL, card.stream));
    run(n);
    close_problem();
    return all_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
