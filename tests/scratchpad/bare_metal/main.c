/* A whole program for a machine with no operating system or C library: the core, the example's back
 * end and its translated nests, and this. It solves with a triangle, multiplies back, and squares a
 * graph's distances. */
#include "translated.c" // NOLINT(bugprone-suspicious-include)

enum { N = 70 };

static struct chip chip;
static ashlar_complex_double t[N * N], x[N * N];
static float distances[N * N], squared[N * N];

/* A freestanding compiler may call these two. */
void *memcpy(void *to, const void *from, size_t bytes);
void *memset(void *to, int value, size_t bytes);
void _start(void); // NOLINT(bugprone-reserved-identifier)

void *memcpy(void *to, const void *from, size_t bytes)
{
    while (bytes--)
        ((volatile char *)to)[bytes] = ((const char *)from)[bytes];
    return to;
}

void *memset(void *to, int value, size_t bytes)
{
    while (bytes--)
        ((volatile char *)to)[bytes] = (char)value;
    return to;
}

/* With T a lower triangle of ones, T^-1 takes differences down each column. */
static int triangles_are_wrong(ashlar_scratchpad *pad)
{
    for (int i = 0; i < N * N; i++)
        t[i] = 1, x[i] = i;
    int wrong = ashlar_ztrsm(pad, ASHLAR_COL_MAJOR, 'L', 'L', 'N', 'N', N, N, 1, t, N, x, N);
    for (int i = 0; i < N * N; i++)
        wrong |= x[i] != (i % N ? 1 : i);
    wrong |= ashlar_ztrmm(pad, ASHLAR_COL_MAJOR, 'L', 'U', 'C', 'U', N, N, 2, t, N, x, N);
    for (int i = 0; i < N * N; i++)
        wrong |= x[i] != 2 * i;
    return wrong;
}

/* A step of d costs d^2, so the best path of two steps has equal ones. */
static int paths_are_wrong(ashlar_scratchpad *pad)
{
    for (int i = 0; i < N * N; i++)
        distances[i] = (float)((i % N - i / N) * (i % N - i / N));
    int wrong = ashlar_ssemiring_product(pad, ashlar_ssemiring(ASHLAR_MIN_PLUS), ASHLAR_ROW_MAJOR,
                                         'N', 'T', N, N, N, __builtin_inff(), squared, N, 0,
                                         distances, N, distances, N);
    for (int i = 0; i < N * N; i++)
        wrong |= squared[i] != (float)(((int)distances[i] + 1) / 2);
    return wrong;
}

static int message_differs(const char *wanted)
{
    const char *got = ashlar_last_error();
    int wrong = 0;
    do
        wrong |= *got++ != *wanted;
    while (*wanted++);
    return wrong;
}

static int message_is_wrong(ashlar_scratchpad *pad)
{
    return ashlar_sgemm(pad, ASHLAR_COL_MAJOR, 'N', 'N', 1, 1, -12, 1, distances, 1, distances, 1,
                        0, squared, 1) != ASHLAR_ERROR_ARGUMENT ||
           message_differs("sgemm: k is -12, but must be from 0 to 2147483647");
}

static void one_run(void *user, const int64_t *begin, const int64_t *end, ashlar_rectangle *run)
{
    (void)user;
    *run = (ashlar_rectangle){0, *begin, 1, *end - *begin};
}

static void count_up(void *user, const int64_t *begin, const int64_t *end, const ashlar_window *run)
{
    (void)user;
    for (int64_t i = 0; i < *end - *begin; i++)
        ((double *)run->data)[i]++;
}

/* A tile of 4900 doubles fits the scratchpad once but not twice, and one of 9800 not at all. */
static int streams_are_wrong(void)
{
    static double counts[2 * N * N];
    ashlar_loop loop = {0, 2 * N * N, ASHLAR_AUTO, 1};
    const ashlar_array array = {"counts", counts, sizeof *counts, 0, ASHLAR_USE_UPDATE};
    const ashlar_nest nest = {sizeof nest, 1, 1, &loop, &array, .footprint = one_run, count_up};
    int wrong = ashlar_stream(NULL, &nest, NULL) || ashlar_stream(NULL, &nest, "tile=4900") ||
                ashlar_stream(NULL, &nest, "counts=shared:circular") ||
                ashlar_stream(NULL, &nest, "tile=9800") != ASHLAR_ERROR_SCRATCHPAD ||
                !ashlar_stream(NULL, &nest, "x=local,tile=1") ||
                message_differs("stream: \"x=local\" in the mapping names no array of the nest");
    for (int i = 0; i < 2 * N * N; i++)
        wrong |= counts[i] != 3;
    loop.tile = 0;
    return wrong || !ashlar_stream(NULL, &nest, NULL) ||
           message_differs("stream: loop 0 has tile 0, but it must be positive or ASHLAR_AUTO");
}

/* There is no default until one is set, nor after that one has been destroyed. */
static long try_routines(int64_t cores_read_global)
{
    ashlar_scratchpad *pad;
    if (ashlar_scratchpad_create(NULL, &example_dma, &chip, ASHLAR_AUTO, &pad) ||
        ashlar_scratchpad_set(pad, ASHLAR_SCRATCHPAD_CORES_READ_GLOBAL, cores_read_global) ||
        !paths_are_wrong(NULL))
        return 2;
    ashlar_scratchpad_set_default(pad);
    long failed = triangles_are_wrong(pad)                    ? 3
                  : paths_are_wrong(NULL)                     ? 4
                  : message_is_wrong(pad)                     ? 5
                  : !cores_read_global && streams_are_wrong() ? 6
                                                              : 0;
    ashlar_scratchpad_destroy(pad);
    return failed;
}

static long run(void)
{
    int64_t transfers[STAGES];
    if (try_out(&chip, transfers) || !transfers[BY_CALL] || !transfers[BY_PRODUCT_NEST] ||
        !transfers[BY_TILED_NEST])
        return 1;
    long failed = try_routines(0);
    return failed ? failed : try_routines(1);
}

/* The emulator is told the result by Arm's semihosting call SYS_EXIT. */
void _start(void) // NOLINT(bugprone-reserved-identifier)
{
    const long application_exit[] = {0x20026, run()};
    register long operation __asm__("x0") = 0x18;
    register const long *block __asm__("x1") = application_exit;
    __asm__ volatile("hlt 0xf000" : : "r"(operation), "r"(block) : "memory");
}
