/* A sparse product in compressed rows. A tile is a range of rows, so the rectangles of val and col
 * vary in length, and any of x may be read. */
#include "kernels.h"

enum { VAL, COL, PTR, X, Y };
enum { MOST_IN_A_ROW = 6, BAND = 40, PRODUCTS = 256 };

static void footprint(void *user, const int64_t *begin, const int64_t *end, ashlar_rectangle *r)
{
    const struct example *e = user;
    const int32_t *ptr = e->arrays[PTR].data;
    r[VAL] = r[COL] = (ashlar_rectangle){0, ptr[*begin], 1, ptr[*end] - ptr[*begin]};
    r[PTR] = (ashlar_rectangle){0, *begin, 1, *end - *begin + 1};
    r[X] = (ashlar_rectangle){0, 0, 1, e->n};
    r[Y] = (ashlar_rectangle){0, *begin, 1, *end - *begin};
}

static inline int64_t load_index(ashlar_probe *probe, const ashlar_window *w, int array, int64_t i)
{
    return *(const int32_t *)reach(probe, w, array, 0, i);
}

/* Loop fission: one loop with no branch makes a batch of products, and another adds them up by
 * rows. The products never leave the core. */
KERNEL_BODY multiply(const int64_t *begin, const int64_t *end, const ashlar_window *w,
                     ashlar_probe *probe)
{
    int64_t row = *begin, next = load_index(probe, w, PTR, row);
    int64_t last = load_index(probe, w, PTR, *end);
    float products[PRODUCTS] = {0}, sum = 0;
    while (row < *end) {
        int64_t first = next, stop = last - first < PRODUCTS ? last : first + PRODUCTS;
        for (int64_t i = first; i < stop; i++) {
            float x = load(probe, w, X, 0, load_index(probe, w, COL, i));
            products[i - first] = 2 * load(probe, w, VAL, 0, i) * x;
        }
        for (; row < *end; row++) {
            int64_t row_end = load_index(probe, w, PTR, row + 1);
            for (; next < row_end && next < stop; next++)
                sum += products[next - first];
            if (next < row_end)
                break;
            store(probe, w, Y, 0, row, load(probe, w, Y, 0, row) / 2 + sum);
            sum = 0;
        }
    }
}

static void kernel(void *user, const int64_t *begin, const int64_t *end, const ashlar_window *w)
{
    (void)user;
    multiply(begin, end, w, NULL);
}

static void trace(void *user, const int64_t *begin, const int64_t *end, const ashlar_window *w,
                  ashlar_probe *probe)
{
    (void)user;
    multiply(begin, end, w, probe);
}

void make_spmv(struct example *e, int64_t n)
{
    example_begin(e, "spmv", n);
    example_add_loop(e, 0, n, 1);
    example_add_array(e, "val", 1, MOST_IN_A_ROW * n, ASHLAR_USE_READ);
    int32_t *col = example_add_array(e, "col", 1, MOST_IN_A_ROW * n, ASHLAR_USE_READ);
    int32_t *ptr = example_add_array(e, "ptr", 1, n + 1, ASHLAR_USE_READ);
    example_add_array(e, "x", 1, n, ASHLAR_USE_READ);
    example_add_array(e, "y", 1, n, ASHLAR_USE_UPDATE);
    ptr[0] = 0;
    for (int64_t row = 0; row < n; row++) {
        ptr[row + 1] = ptr[row] + (int32_t)(row * row / 3 % (MOST_IN_A_ROW + 1));
        for (int64_t i = ptr[row]; i < ptr[row + 1]; i++)
            col[i] = (int32_t)((row + (i - ptr[row]) * BAND / MOST_IN_A_ROW) % n);
    }
    e->nest.footprint = footprint;
    e->nest.kernel = kernel;
    e->nest.trace = trace;
}
