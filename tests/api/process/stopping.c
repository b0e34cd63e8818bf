/* A call that has failed ends at once. With these tiles, its loop alone would take many minutes. */
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "api/process/probes.h"

enum { N = 16000, COL = ASHLAR_COL_MAJOR, CPU_SECONDS = 2 };
enum routine { PIVOT, POTRF, POTRS, POTRS_BY_ZEROS, POTRI, TRTRS, GEQRF, ORMQR, ORGQR, ROUTINES };

static enum routine routine;

/* Only the pages that are touched take memory. */
static float *untouched(void)
{
    size_t bytes = sizeof(float) * N * N;
    float *a = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    madvise(a, bytes, MADV_NOHUGEPAGE);
    return a;
}

static int cancel(void *user, double fraction)
{
    (void)user, (void)fraction;
    return 1;
}

static ashlar_status run(float *a, float *b, float *tau)
{
    switch (routine) {
    case POTRS:
    case POTRS_BY_ZEROS: /* which GPUs leave to the host */
        return ashlar_spotrs(NULL, COL, 'L', N, N, a, N, b, N);
    case POTRI:
        return ashlar_spotri(NULL, COL, 'L', N, a, N, NULL);
    case TRTRS:
        return ashlar_strtrs(NULL, COL, 'L', 'T', 'U', N, N, a, N, b, N, NULL);
    case GEQRF:
        return ashlar_sgeqrf(NULL, COL, N, N, a, N, tau);
    case ORMQR:
        return ashlar_sormqr(NULL, COL, 'L', 'N', N, N, N, a, N, tau, b, N);
    case ORGQR:
        return ashlar_sorgqr(NULL, COL, N, N, N, a, N, tau);
    default:
        return ashlar_spotrf(NULL, COL, 'L', N, a, N, NULL);
    }
}

static bool ends_at_once(void)
{
    float *a = untouched();
    for (int64_t i = 0; (routine == POTRS || routine == POTRI) && i < N; i++)
        a[i * (N + 1)] = 1;
    ashlar_set_option(NULL, ASHLAR_OPTION_TILE, 1);
    if (routine != PIVOT)
        ashlar_set_progress(NULL, cancel, NULL);
    setrlimit(RLIMIT_CPU, &(struct rlimit){CPU_SECONDS, CPU_SECONDS});
    return run(a, untouched(), untouched()) ==
           (routine == PIVOT ? ASHLAR_ERROR_NOT_POSITIVE_DEFINITE : ASHLAR_ERROR_CANCELLED);
}

static void the_loop_ends_after_a_cancel_or_a_failed_pivot(void **state)
{
    (void)state;
    for (routine = 0; routine < ROUTINES; routine++) {
        describe_case("routine %d", routine);
        expect_in_child(ends_at_once);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_loop_ends_after_a_cancel_or_a_failed_pivot),
    };
    setenv("ASHLAR_NUM_THREADS", "2", 1);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
