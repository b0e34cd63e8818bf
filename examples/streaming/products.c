/* The loops are i, j and k. A block of C stays in its buffer while k advances. */
#include "kernels.h"

enum { I, J, K };
enum { A, B, C };

static ashlar_rectangle block(const int64_t *begin, const int64_t *end, int down, int across)
{
    return (ashlar_rectangle){begin[down], begin[across], end[down] - begin[down],
                              end[across] - begin[across]};
}

KERNEL_BODY multiply(int transposed, const int64_t *begin, const int64_t *end,
                     const ashlar_window *w, ashlar_probe *probe)
{
    for (int64_t i = begin[I]; i < end[I]; i++)
        for (int64_t j = begin[J]; j < end[J]; j++) {
            float sum = load(probe, w, C, i, j);
            for (int64_t k = begin[K]; k < end[K]; k++) {
                float a = transposed ? load(probe, w, A, k, i) : load(probe, w, A, i, k);
                sum += a * load(probe, w, B, k, j);
            }
            store(probe, w, C, i, j, sum);
        }
}

static int is_syrk(const struct example *e)
{
    return e->arrays[A].data == e->arrays[B].data;
}

static void footprint(void *user, const int64_t *begin, const int64_t *end, ashlar_rectangle *r)
{
    r[A] = is_syrk(user) ? block(begin, end, K, I) : block(begin, end, I, K);
    r[B] = block(begin, end, K, J);
    r[C] = block(begin, end, I, J);
}

static void kernel(void *user, const int64_t *begin, const int64_t *end, const ashlar_window *w)
{
    if (is_syrk(user))
        multiply(1, begin, end, w, NULL);
    else
        multiply(0, begin, end, w, NULL);
}

static void trace(void *user, const int64_t *begin, const int64_t *end, const ashlar_window *w,
                  ashlar_probe *probe)
{
    multiply(is_syrk(user), begin, end, w, probe);
}

static void begin_product(struct example *e, const char *name, int64_t n)
{
    example_begin(e, name, n);
    for (int loop = I; loop <= K; loop++)
        example_add_loop(e, 0, n, loop != K);
    e->nest.footprint = footprint;
    e->nest.kernel = kernel;
    e->nest.trace = trace;
    example_add_array(e, "A", n, n, ASHLAR_USE_READ);
}

void make_matmul(struct example *e, int64_t n)
{
    begin_product(e, "matmul", n);
    example_add_array(e, "B", n, n, ASHLAR_USE_READ);
    example_add_array(e, "C", n, n, ASHLAR_USE_UPDATE);
}

/* A tile needs two blocks of A, so A is listed twice. Arrays of one name are mapped alike. */
void make_syrk(struct example *e, int64_t n)
{
    begin_product(e, "syrk", n);
    e->arrays[e->nest.array_count++] = e->arrays[A];
    example_add_array(e, "C", n, n, ASHLAR_USE_UPDATE);
}
