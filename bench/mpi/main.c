/* Ashlar beside ScaLAPACK, and their scaling over processes. Each process computes on one thread.
 * docs/mpi.md has the method. */
#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "trial.h"

enum { ROUNDS = 3, MOST_BLOCKS = 16 };

static const char *const method_names[] = {"Cholesky", "QR"};
static const char *const library_names[] = {"Ashlar", "ScaLAPACK"};

static int rank, size;
static int blocks[MOST_BLOCKS] = {48, 96, 128, 192, 256, 384};

static void print_trial(const char *label, struct trial t, double rate)
{
    if (rank == 0)
        printf("%-7s %-9s %-10s n=%-6d %d x %d, block %3d, %c %8.1f GFLOP/s\n", label,
               method_names[t.method], library_names[t.library], t.n, t.rows, t.cols, t.block,
               t.method == CHOLESKY ? t.uplo : ' ', rate);
    fflush(stdout);
}

/* Tries every grid, block and triangle. */
static struct trial search(MPI_Comm comm, int processes, struct trial t)
{
    struct trial best = t;
    double best_rate = 0;
    for (t.rows = 1; t.rows <= processes; t.rows++) {
        t.cols = processes / t.rows;
        for (int b = 0; t.rows * t.cols == processes && b < MOST_BLOCKS && blocks[b]; b++) {
            for (const char *uplo = t.method == CHOLESKY ? "LU" : "U"; *uplo; uplo++) {
                t.block = blocks[b];
                t.uplo = *uplo;
                double rate = run_trial(comm, t);
                print_trial("search", t, rate);
                best = rate > best_rate ? t : best;
                best_rate = fmax(rate, best_rate);
            }
        }
    }
    return best;
}

/* Each library's best choice, in interleaved rounds, of which its best counts. */
static void compare(MPI_Comm comm, int processes, enum method method, int n,
                    double rates[LIBRARIES])
{
    struct trial best[LIBRARIES];
    for (enum library library = 0; library < LIBRARIES; library++) {
        best[library] = search(comm, processes, (struct trial){method, library, .n = n});
        rates[library] = 0;
    }
    for (int turn = 0; turn < ROUNDS * LIBRARIES; turn++)
        rates[turn % LIBRARIES] =
            fmax(rates[turn % LIBRARIES], run_trial(comm, best[turn % LIBRARIES]));
    for (enum library library = 0; library < LIBRARIES; library++)
        print_trial("best", best[library], rates[library]);
}

/* A blocking barrier would spin, and take time from those that compute. */
static void sleep_until_all_are_done(void)
{
    MPI_Request request;
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    for (int done = 0; !done; usleep(20000))
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
}

/* On `first` processes, twice as many, and so on up to all. Weak scaling keeps each one's memory.
 */
static void study(enum method method, int n, int first, bool weak)
{
    double base[LIBRARIES] = {0}, rates[LIBRARIES] = {0};
    for (int processes = first;; processes = 2 * processes < size ? 2 * processes : size) {
        MPI_Comm comm;
        MPI_Comm_split(MPI_COMM_WORLD, rank < processes ? 0 : MPI_UNDEFINED, rank, &comm);
        if (comm != MPI_COMM_NULL) {
            compare(comm, processes, method, weak ? (int)lround(n * sqrt(processes)) : n, rates);
            MPI_Comm_free(&comm);
        }
        for (int library = 0; processes == first && library < LIBRARIES; library++)
            base[library] = rates[library] / first;
        if (rank == 0)
            printf(
                "result  %-9s on %d: Ashlar is %.2f times ScaLAPACK; efficiencies %.2f and %.2f\n",
                method_names[method], processes, rates[ASHLAR] / rates[SCALAPACK],
                rates[ASHLAR] / processes / base[ASHLAR],
                rates[SCALAPACK] / processes / base[SCALAPACK]);
        sleep_until_all_are_done();
        if (processes == size)
            return;
    }
}

static void use_one_thread(void)
{
    void (*set_threads)(int);
    const char *(*configuration)(void);
    *(void **)&set_threads = dlsym(RTLD_DEFAULT, "openblas_set_num_threads");
    *(void **)&configuration = dlsym(RTLD_DEFAULT, "openblas_get_config");
    if (set_threads)
        set_threads(1);
    ashlar_set_option(NULL, ASHLAR_OPTION_NUM_THREADS, 1);
    if (rank == 0)
        printf("ScaLAPACK's BLAS: %s\n", configuration ? configuration() : "not OpenBLAS");
}

static int positive(const char *text)
{
    char *end;
    long value = strtol(text, &end, 10);
    return *end || value < 1 || value > 1000000 ? 0 : (int)value;
}

int main(int argc, char **argv)
{
    bool valid = argc >= 4 && argc <= 4 + MOST_BLOCKS && positive(argv[3]);
    bool weak = valid && !strcmp(argv[1], "weak"),
         scales = weak || (valid && !strcmp(argv[1], "strong"));
    enum method method = valid && !strcmp(argv[2], "qr") ? QR : CHOLESKY;
    valid = valid && (scales || !strcmp(argv[1], "compare")) &&
            (method == QR || !strcmp(argv[2], "cholesky"));
    if (valid && argc > 4)
        memset(blocks, 0, sizeof blocks);
    for (int i = 4; valid && i < argc; i++)
        valid = (blocks[i - 4] = positive(argv[i])) > 0;
    if (!valid) {
        fprintf(stderr, "usage: mpirun %s compare|strong|weak cholesky|qr N [BLOCK...]\n", argv[0]);
        return 2;
    }
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    use_one_thread();
    study(method, positive(argv[3]), scales ? 1 : size, weak);
    MPI_Finalize();
    return 0;
}
