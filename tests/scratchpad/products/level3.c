/* Every routine, precision and kernel set through each host back end. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "scratchpad/products/cases.h"

static ashlar_context *context;

/* Small caches make `direct` cut small problems too. */
static void run_random_cases(const char *name, bool read_global, int rounds)
{
    for (int number = 0; number < CASE_KINDS * repeats(rounds); number++) {
        struct level3_case c = draw_case(number, number % 7 ? 70 : 220);
        int64_t bytes = random_between(32, random_between(0, 2) ? 64 : 600) << 10;
        bool unlimited = strcmp(name, "direct") == 0 && random_between(0, 3);
        if (read_global && random_between(0, 1))
            bytes += 1 << 20; /* enough for the threads to work apart */
        ashlar_scratchpad *pad =
            new_pad(context, ashlar_dma_named(name), unlimited ? ASHLAR_AUTO : bytes);
        set_pad(pad, ASHLAR_SCRATCHPAD_CORES_READ_GLOBAL, read_global);
        use_random_kernels(context);
        set_pad(pad, ASHLAR_SCRATCHPAD_THREADS, random_between(1, 5));
        set_pad(pad, ASHLAR_SCRATCHPAD_SCHEDULE, random_between(0, 3) == 0);
        set_pad(pad, ASHLAR_SCRATCHPAD_HELPERS,
                random_between(0, 1) ? ASHLAR_AUTO : random_between(1, 4));
        for (int level = 0; level < 3 && number % 5; level++)
            set_pad(pad, ASHLAR_SCRATCHPAD_L1_BYTES + level,
                    random_between(1, 6) << (10 + 3 * level));
        expect_right(pad, &c);
        expect(unlimited || planned(pad, ASHLAR_PLAN_BYTES) <= bytes);
        ashlar_scratchpad_destroy(pad);
    }
}

static void direct_gives_right_results(void **state)
{
    (void)state;
    run_random_cases("direct", false, 40);
}

static void memcpy_gives_right_results(void **state)
{
    (void)state;
    run_random_cases("memcpy", false, 12);
    run_random_cases("memcpy", true, 12);
}

static void threads_gives_right_results(void **state)
{
    (void)state;
    run_random_cases("threads", false, 8);
    run_random_cases("threads", true, 2);
}

static void strict_finds_no_fault_and_gives_right_results(void **state)
{
    (void)state;
    run_random_cases("strict", false, 40);
}

static void nor_when_the_move_is_the_packing(void **state)
{
    (void)state;
    run_random_cases("strict", true, 24);
}

static void every_routine_fits_32_kib_on_any_number_of_threads(void **state)
{
    (void)state;
    for (int read_global = 0; read_global < 2; read_global++) {
        ashlar_scratchpad *pad = new_pad(context, ashlar_dma_named("strict"), 32 << 10);
        set_pad(pad, ASHLAR_SCRATCHPAD_CORES_READ_GLOBAL, read_global);
        set_pad(pad, ASHLAR_SCRATCHPAD_THREADS, 4096);
        for (int number = 0; number < CASE_KINDS * repeats(read_global ? 1 : 4); number++) {
            struct level3_case c = square_case(number, 101);
            use_random_kernels(context);
            expect_right(pad, &c);
        }
        ashlar_scratchpad_destroy(pad);
    }
}

/* A triangle's pieces are worth fewer threads than the whole, for whose plan they were cut. */
static void the_pieces_of_a_large_triangle_fit(void **state)
{
    (void)state;
    expect_equal(ashlar_set_option(context, ASHLAR_OPTION_NUM_THREADS, 2), ASHLAR_SUCCESS);
    for (int number = 0; number < repeats(8); number++) {
        struct level3_case c = tall_case(number * ROUTINES + TRMM, 8, 520);
        ashlar_scratchpad *pad = new_pad(context, ashlar_dma_named("memcpy"), 200 << 10);
        expect_right(pad, &c);
        ashlar_scratchpad_destroy(pad);
    }
    expect_equal(ashlar_set_option(context, ASHLAR_OPTION_NUM_THREADS, ASHLAR_AUTO),
                 ASHLAR_SUCCESS);
}

static void the_default_scratchpad_serves_large_problems(void **state)
{
    (void)state;
    for (int number = 0; number < CASE_KINDS; number += repeats(4) < 4 ? 7 : 1) {
        struct level3_case c = square_case(number, 450);
        expect_right(NULL, &c);
    }
}

/* From some height on, B is packed however it is stored. */
static void very_tall_products_are_right(void **state)
{
    (void)state;
    for (int number = 0; number < repeats(32); number++) {
        struct level3_case c = tall_case(number * ROUTINES + GEMM, 2100, 13);
        expect_right(NULL, &c);
    }
}

static void run_with_some_arrays_inside(bool read_global, int64_t bytes)
{
    ashlar_scratchpad *pad = new_pad(context, ashlar_dma_named("strict"), bytes);
    set_pad(pad, ASHLAR_SCRATCHPAD_CORES_READ_GLOBAL, read_global);
    const ashlar_dma *dma;
    void *dma_state;
    expect_equal(ashlar_scratchpad_back_end(pad, &dma, &dma_state), ASHLAR_SUCCESS);
    set_pad(pad, ASHLAR_SCRATCHPAD_THREADS, 2);
    for (int number = 0; number < CASE_KINDS * repeats(8); number++) {
        struct level3_case c = square_case(number, 70);
        struct stored *arrays[] = {&c.a, &c.b, &c.c};
        const int64_t room = 84 << 10;
        char *memory = dma->allocate(dma_state, ASHLAR_MEMORY_SCRATCHPAD, 3 * room);
        for (int i = 0; i < 3; i++) {
            if (arrays[i]->data && random_between(0, 1))
                arrays[i]->data = memcpy(memory + i * room, arrays[i]->data, bytes_of(*arrays[i]));
        }
        expect_right(pad, &c);
        assert_null(dma->release(dma_state, ASHLAR_MEMORY_SCRATCHPAD, memory));
    }
    ashlar_scratchpad_destroy(pad);
}

static void arrays_in_the_scratchpad_are_used_where_they_lie(void **state)
{
    (void)state;
    run_with_some_arrays_inside(false, 400 << 10);
    run_with_some_arrays_inside(true, 400 << 10);
    run_with_some_arrays_inside(true, 800 << 10);
}

static void offsets_pass_2_to_the_31(void **state)
{
    (void)state;
    const int64_t n = 40, ld = INT64_C(1) << 26;
    size_t bytes = n * ld * sizeof(double);
    double *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    expect(memory != MAP_FAILED);
    for (int number = 0; number < 2 * ROUTINES; number++) {
        struct level3_case c = square_case(ROUTINES + number % ROUTINES, n);
        for (int64_t i = 0; i < 2; i++) {
            struct stored *near = i ? &c.b : &c.a, far = {'d', c.layout, n, n, ld, memory + i * n};
            if (near->data) {
                store_into(far, load(*near));
                *near = far;
            }
        }
        ashlar_scratchpad *pad =
            new_pad(context, ashlar_dma_named(number < ROUTINES ? "direct" : "strict"), 32 << 10);
        expect_right(pad, &c);
        ashlar_scratchpad_destroy(pad);
    }
    munmap(memory, bytes);
}

/* With A of ones, each call adds N to every element. Gives NULL if they all did. */
static void *add_products(void *pad)
{
    enum { N = 170, AREA = N * N, CALLS = 4 };
    double *a = allocate(AREA, 2 * sizeof *a), *c = a + AREA;
    for (int i = 0; i < AREA; i++)
        a[i] = 1;
    bool right = true;
    for (int i = 0; i < CALLS; i++)
        right &= !ashlar_dgemm(pad, ASHLAR_COL_MAJOR, 'N', 'T', N, N, N, 1, a, N, a, N, 1, c, N);
    for (int i = 0; i < AREA; i++)
        right &= c[i] == CALLS * N;
    free(a);
    return right ? NULL : &context;
}

static void several_threads_may_call_at_once(void **state)
{
    (void)state;
    ashlar_scratchpad *pad = new_pad(context, ashlar_dma_named("strict"), 200 << 10);
    pthread_t threads[6];
    for (int i = 0; i < COUNT(threads); i++)
        expect_equal(pthread_create(&threads[i], NULL, add_products, i % 2 ? pad : NULL), 0);
    for (int i = 0; i < COUNT(threads); i++) {
        void *wrong;
        pthread_join(threads[i], &wrong);
        assert_null(wrong);
    }
    ashlar_scratchpad_destroy(pad);
}

static void the_default_scratchpad_works_after_a_fork(void **state)
{
    (void)state;
    if (ASHLAR_SANITIZED)
        skip();
    for (int generation = 0; generation < 2; generation++) {
        pid_t child = fork();
        int status;
        if (child > 0) {
            expect(waitpid(child, &status, 0) == child);
            if (generation == 1)
                _exit(status != 0);
            expect_equal(status, 0);
            return;
        }
        alarm(60);
        setenv("ASHLAR_DMA", "threads", 1);
        if (add_products(NULL))
            _exit(1);
    }
    _exit(0);
}

static void compare_schedules(const char *name, int64_t bytes)
{
    ashlar_scratchpad *pad = new_pad(context, ashlar_dma_named(name), bytes);
    set_pad(pad, ASHLAR_SCRATCHPAD_THREADS, 3);
    for (int number = 0; number < ROUTINES; number++) {
        struct level3_case c = square_case(number, 150), again = c;
        again.c = duplicate(c.c);
        set_pad(pad, ASHLAR_SCRATCHPAD_SCHEDULE, ASHLAR_SCHEDULE_PERCOLATION);
        expect_right(pad, &c);
        set_pad(pad, ASHLAR_SCRATCHPAD_SCHEDULE, ASHLAR_SCHEDULE_BARRIERS);
        expect_right(pad, &again);
        expect(same_bits(c.c, again.c));
    }
    ashlar_scratchpad_destroy(pad);
}

static void the_bits_do_not_depend_on_the_schedule(void **state)
{
    (void)state;
    compare_schedules("threads", 150 << 10);
    compare_schedules("memcpy", 800 << 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(direct_gives_right_results),
        cmocka_unit_test(memcpy_gives_right_results),
        cmocka_unit_test(threads_gives_right_results),
        cmocka_unit_test(strict_finds_no_fault_and_gives_right_results),
        cmocka_unit_test(nor_when_the_move_is_the_packing),
        cmocka_unit_test(every_routine_fits_32_kib_on_any_number_of_threads),
        cmocka_unit_test(the_pieces_of_a_large_triangle_fit),
        cmocka_unit_test(the_default_scratchpad_serves_large_problems),
        cmocka_unit_test(very_tall_products_are_right),
        cmocka_unit_test(arrays_in_the_scratchpad_are_used_where_they_lie),
        cmocka_unit_test(offsets_pass_2_to_the_31),
        cmocka_unit_test(several_threads_may_call_at_once),
        cmocka_unit_test(the_default_scratchpad_works_after_a_fork),
        cmocka_unit_test(the_bits_do_not_depend_on_the_schedule),
    };
    return run_with_context(tests, COUNT(tests), &context);
}
