/* What a process takes: messages, memory, cores and GPUs. MPI's profiling interface and the C
 * library's allocator are wrapped to see it. */
#include <malloc.h>
#include <stdlib.h>
#include <unistd.h>

#include "distributed/cyclic.h"

struct seen seen;

#pragma GCC visibility push(default)

int MPI_Irecv(void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    int bytes;
    PMPI_Type_size(datatype, &bytes);
    seen.bytes_received += (int64_t)count * bytes;
    if ((int64_t)count * bytes > seen.longest_message)
        seen.longest_message = (int64_t)count * bytes;
    return PMPI_Irecv(buf, count, datatype, source, tag, comm, request);
}

int MPI_Testsome(int incount, MPI_Request array_of_requests[], int *outcount,
                 int array_of_indices[], MPI_Status array_of_statuses[])
{
    seen.called_off_thread |= gettid() != getpid();
    return PMPI_Testsome(incount, array_of_requests, outcount, array_of_indices, array_of_statuses);
}

#if !ASHLAR_SANITIZED
/* Ashlar's buffers all come from here. Only the calling thread's are counted. */
void *aligned_alloc(size_t alignment, size_t size)
{
    if (gettid() != getpid())
        return memalign(alignment, size);
    seen.bytes_allocated += (int64_t)size;
    return ++seen.allocations == seen.failing_allocation ? NULL : memalign(alignment, size);
}
#endif

#pragma GCC visibility pop

/* Factors the identity. */
static void factor(int64_t n, int64_t block, char uplo)
{
    ashlar_cyclic layout = {block, block, 0, 0,
                            ashlar_cyclic_count(n, block, world.row, 0, world.rows)};
    int64_t cols = ashlar_cyclic_count(n, block, world.col, 0, world.cols);
    double *a = allocate(layout.ld * cols, sizeof *a);
    for (int64_t j = 0; j < cols; j++) {
        int64_t k = ashlar_cyclic_index(j, block, world.col, 0, world.cols);
        if (k / block % world.rows == world.row)
            a[ashlar_cyclic_count(k, block, world.row, 0, world.rows) + j * layout.ld] = 1;
    }
    seen = (struct seen){0};
    expect_equal(ashlar_mpi_dpotrf(world.grid, uplo, n, a, &layout, NULL), 0);
    free(a);
}

static void cholesky_receives_little_more_than_the_layout_needs(void **state)
{
    (void)state;
    const int64_t n = 700, block = 32;
    for (int number = 0; number < 4; number++) {
        begin_case(number);
        factor(n, block, "LU"[number % 2]);
        expect(!seen.called_off_thread);
        int64_t words = seen.bytes_received / 8, needed = n * n * (world.rows + world.cols - 2) / 2;
        MPI_Allreduce(MPI_IN_PLACE, &words, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
        if (needed)
            print_message("%.3f times the words needed\n", (double)words / (double)needed);
        expect(words >= needed / 2 && words <= needed * 3 / 2); /* the last panels reach fewer */
    }
}

static void extra_memory_is_a_few_panels(void **state)
{
    (void)state;
    if (ASHLAR_SANITIZED || world.on_gpus)
        skip();
    const int64_t n = 3000, block = 64, panel = n * block * 8;
    begin_case(0);
    expect_equal(ashlar_context_release(world.context), 0);
    factor(n, block, 'L');
    expect(seen.bytes_allocated > 0 && seen.bytes_allocated <= 8 * panel + (16 << 20));
}

static void processes_on_one_machine_share_its_cores_and_gpus(void **state)
{
    (void)state;
    int64_t cores = 0, count = 0;
    begin_case(0);
    set_option(world.context, ASHLAR_OPTION_NUM_THREADS, ASHLAR_AUTO);
    set_option(world.context, ASHLAR_OPTION_GPUS, 0);
    expect_equal(ashlar_get_option(world.context, ASHLAR_OPTION_NUM_THREADS, &cores), 0);
    factor(100, 8, 'L');
    expect_equal(statistic(ASHLAR_STATISTIC_THREADS), cores < world.size ? 1 : cores / world.size);
    if (!world.on_gpus)
        return;
    expect_equal(ashlar_gpu_count(&count), 0);
    set_option(world.context, ASHLAR_OPTION_GPUS, ASHLAR_ALL_GPUS);
    factor(100, 8, 'L');
    int64_t gpus = statistic(ASHLAR_STATISTIC_GPUS), taken = __builtin_popcountll(gpus);
    MPI_Allreduce(MPI_IN_PLACE, &gpus, 1, MPI_INT64_T, MPI_BOR, MPI_COMM_WORLD);
    MPI_Allreduce(MPI_IN_PLACE, &taken, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
    expect_equal(gpus, (INT64_C(1) << count) - 1);
    expect_equal(taken, count > world.size ? count : world.size);
}

int resource_suite(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cholesky_receives_little_more_than_the_layout_needs),
        cmocka_unit_test(extra_memory_is_a_few_panels),
        cmocka_unit_test(processes_on_one_machine_share_its_cores_and_gpus),
    };
    return cmocka_run_group_tests_name("resources", tests, NULL, NULL);
}
