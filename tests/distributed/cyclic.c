#include "distributed/cyclic.h"

#include <inttypes.h>

#include "kernels_gpu/sim/control.h"

struct world world;

char begin_case(int number)
{
    free_kept();
    seed_random(number);
    describe_case("case %d on process (%" PRId64 ", %" PRId64 ")", number, world.row, world.col);
    int64_t threads = random_between(1, 3), narrow = random_between(0, 1) * random_between(2, 9);
    int64_t host_width = random_between(0, 1) * random_between(0, 6);
    int64_t without_gpu = random_between(0, 3 * (int64_t)world.size);
    set_option(world.context, ASHLAR_OPTION_NUM_THREADS, world.rank % 2 ? 1 : threads);
    set_option(world.context, ASHLAR_OPTION_NARROW_WIDTH, narrow ? narrow : ASHLAR_AUTO);
    set_option(world.context, ASHLAR_OPTION_HOST_WIDTH, host_width);
    set_option(world.context, ASHLAR_OPTION_GPUS,
               world.on_gpus && world.rank != without_gpu ? ASHLAR_ALL_GPUS : 0);
    if (simulator()) {
        expect_equal(simulator()->violations(), 0);
        simulator()->reseed(number);
    }
    return "dzsc"[number % 4];
}

ashlar_cyclic random_layout(int64_t block)
{
    int64_t first_row = random_between(0, world.rows - 1);
    return (ashlar_cyclic){block, block, first_row, random_between(0, world.cols - 1), 0};
}

ashlar_cyclic layout_beside(ashlar_cyclic a)
{
    a.col_block = random_between(0, 1) ? a.col_block : random_between(1, 20);
    a.first_col = random_between(0, world.cols - 1);
    return a;
}

/* Deals the indices one by one, to check the library's arithmetic on the way. */
static int64_t *indices_of(int64_t n, int64_t block, int64_t me, int64_t first, int64_t processes,
                           int64_t *count)
{
    int64_t *indices = keep(n + 1, sizeof *indices);
    *count = 0;
    for (int64_t i = 0; i < n; i++) {
        if ((i / block + first) % processes != me)
            continue;
        expect_equal(ashlar_cyclic_index(*count, block, me, first, processes), i);
        indices[(*count)++] = i;
    }
    expect_equal(ashlar_cyclic_count(n, block, me, first, processes), *count);
    return indices;
}

/* Copies between a whole matrix and this process's part, which it gives. */
static struct dense exchange(struct dense whole, ashlar_cyclic l, const struct dense *from)
{
    int64_t m, n;
    const int64_t *rows =
        indices_of(whole.rows, l.row_block, world.row, l.first_row, world.rows, &m);
    const int64_t *cols =
        indices_of(whole.cols, l.col_block, world.col, l.first_col, world.cols, &n);
    struct dense local = from ? *from : zeros(m, n);
    for (int64_t j = 0; j < n; j++) {
        for (int64_t i = 0; i < m; i++) {
            if (from)
                *at(whole, rows[i], cols[j]) = *at(local, i, j);
            else
                *at(local, i, j) = *at(whole, rows[i], cols[j]);
        }
    }
    return local;
}

struct part scatter(char type, struct dense a, ashlar_cyclic layout)
{
    struct stored local = store(type, ASHLAR_COL_MAJOR, exchange(a, layout, NULL));
    layout.ld = local.ld;
    return (struct part){type, a.rows, a.cols, layout, local};
}

struct dense gather(struct part p)
{
    struct dense whole = zeros(p.rows, p.cols), local = load(p.local);
    expect(padding_is_intact(p.local));
    exchange(whole, p.layout, &local);
    MPI_Allreduce(MPI_IN_PLACE, whole.data, (int)(2 * p.rows * p.cols), MPI_DOUBLE, MPI_SUM,
                  MPI_COMM_WORLD);
    return whole;
}
