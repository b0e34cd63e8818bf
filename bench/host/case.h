/* One benchmark case, and the library that runs it. */
#ifndef ASHLAR_BENCH_HOST_CASE_H
#define ASHLAR_BENCH_HOST_CASE_H

#include "autotune/trials/residual.h"
#include "shim.h"

/* Those from GETRF on take a tall matrix too, and those from GEQRF on have a workspace query.
 * TRIANGLE only negates a triangle, which is the least that POUPDATE could cost. */
enum routine {
    POTRF,
    POSV,
    POTRI,
    MIXED_POSV,
    PSTRF,
    POUPDATE,
    TRIANGLE,
    GETRF,
    GEQRF,
    TILE_QR,
    GEQP3,
    GELS,
    GELSY,
    ROUTINES
};

extern const char *const routine_names[ROUTINES];

struct bench_case {
    enum routine routine;
    enum precision precision;
    int64_t m, n, nrhs; /* nrhs is poupdate's k too */
    int64_t rank;       /* of pstrf's matrix */
    int64_t pad;        /* added to the leading dimension */
    int64_t offset;     /* elements from a cache line's start, or -1 to take what malloc gives */
    int64_t upper;      /* as a flag, like the next */
    int64_t by_rows;    /* Ashlar only */
    int64_t batch;      /* matrices for each iteration */
    int64_t parallel;   /* shares the batch out in an OpenMP loop */
};

/* It cuts the text up. */
bool parse_case(char *text, struct bench_case *c);

/* For the whole batch. */
double routine_flops(const struct bench_case *c);

/* The arrays of one call. Row-major views are adjoints, as inside the library. */
struct operands {
    struct view a, b, x, tau; /* x is a peer's rwork too */
    void *pivots;             /* n of the library's own integers */
    int64_t rank;
    void *work;
    int work_size;
    void *factors; /* Ashlar's tile QR */
};

/* Ashlar, or with a path, a LAPACK library. False if that does not load. */
bool library_open(const char *path);
const char *library_description(void);

bool library_is_peer(void);

/* Every argument of a Fortran routine is a pointer, or a hidden length that fits in one. */
enum { FORTRAN_ARGUMENTS = 15 };

typedef void fortran_routine(const void *, const void *, const void *, const void *, const void *,
                             const void *, const void *, const void *, const void *, const void *,
                             const void *, const void *, const void *, const void *, const void *);

static inline void call_fortran(fortran_routine *routine, const void *const v[FORTRAN_ARGUMENTS])
{
    routine(v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7], v[8], v[9], v[10], v[11], v[12], v[13],
            v[14]);
}

/* NULL, and false, if the peer has no such routine. */
fortran_routine *library_peer_routine(const char *name);
bool library_call_peer(const char *name, const void *const arguments[FORTRAN_ARGUMENTS]);

/* For a caller's own parallel loop, a peer is at its best on one thread. */
void library_go_serial(bool serial);

/* Sizes the workspace as the library asks, outside the timed part. */
void library_prepare(const struct bench_case *c, struct operands *o);

/* True on success. */
bool library_run(const struct bench_case *c, struct operands *o);

/* Counted from 0. */
int64_t library_pivot(const struct operands *o, int64_t k);

/* A scaled residual from one random vector, given the inputs and the outputs: under 30 if right. */
double routine_residual(const struct bench_case *c, const struct operands *in,
                        const struct operands *out);

/* Both take all of an array's storage. */
void fill_with_noise(struct view v, int64_t seed);
uint64_t checksum(struct view v);

/* On Ashlar's number of threads. */
void negate_triangle(struct view triangle);

/* The pair of vector instructions whose peak is measured. */
enum instructions { MULTIPLY_ADD, MAX_TIMES, MIN_PLUS };

/* The task graph of dpotrf or dgeqrf, planned for any number of threads. */
struct tasks_case {
    int64_t qr, n, threads, window; /* a window of 0 is the plan's */
};

bool parse_tasks(const char *text, struct tasks_case *c);

/* The argument is a struct bench_case, an enum instructions, and a struct tasks_case. */
void run_routine(struct bench_state *state, const void *argument);
void run_peak(struct bench_state *state, const void *argument);
void run_tasks(struct bench_state *state, const void *argument);

#endif
