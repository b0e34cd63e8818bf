#include "scratchpad/products/chip.h"

#include "scratchpad/products/percolation.h"

/* Real multiply-adds that make another thread worth waking. */
enum { THREAD_WORK = 1 << 20 };

static int64_t option(const ashlar_scratchpad *pad, int which, int64_t otherwise)
{
    int64_t value = pad->options[which];
    return value == ASHLAR_AUTO ? otherwise : value;
}

struct chip chip_of(struct session *session, const struct algebra *algebra)
{
    static const int64_t usual_caches[] = {32 << 10, 512 << 10, 16 << 20};
    const ashlar_scratchpad *pad = session->pad;
    session->cores_read_global =
        !pad->dma.compute && option(pad, ASHLAR_SCRATCHPAD_CORES_READ_GLOBAL, pad->cores_copy);
    struct chip chip = {
        .session = session,
        .pad = pad,
        .algebra = algebra,
        .capacity = pad->dma.capacity(pad->state, ASHLAR_MEMORY_SCRATCHPAD),
        .threads = min64(option(pad, ASHLAR_SCRATCHPAD_THREADS, session->threads), MOST_PARTS / 2),
        .threads_are_fixed = pad->options[ASHLAR_SCRATCHPAD_THREADS] != ASHLAR_AUTO,
        .helpers = pad->options[ASHLAR_SCRATCHPAD_HELPERS],
        .fma_latency = (double)option(pad, ASHLAR_SCRATCHPAD_FMA_LATENCY, 4),
        .fma_units = (double)option(pad, ASHLAR_SCRATCHPAD_FMA_UNITS, 2),
        .thread_bandwidth = (double)option(pad, ASHLAR_SCRATCHPAD_THREAD_BANDWIDTH, 4000) / 1000,
        .total_bandwidth = (double)option(pad, ASHLAR_SCRATCHPAD_TOTAL_BANDWIDTH, 48000) / 1000};
    if (pad->dma.compute)
        chip.capacity = min64(chip.capacity, pad->dma.capacity(pad->state, ASHLAR_MEMORY_STAGING));
    for (int level = 0; level < 3; level++) {
        int64_t known = pad->cache_bytes[level];
        chip.cache_bytes[level] = option(pad, ASHLAR_SCRATCHPAD_L1_BYTES + level,
                                         known > 0 ? known : usual_caches[level]);
    }
    return chip;
}

int64_t threads_for(const struct chip *chip, const struct product *p)
{
    double work = (double)p->c.rows * (double)p->c.cols * (double)max64(product_depth(p), 1);
    double shares = work * (is_complex(p->c.precision) ? 4 : 1) / THREAD_WORK;
    return chip->threads_are_fixed || shares >= (double)chip->threads ? chip->threads
                                                                      : max64((int64_t)shares, 1);
}

enum route route_of(const struct chip *chip, const void *address)
{
    const ashlar_scratchpad *pad = chip->pad;
    return pad->dma.compute ? STAGED : pad->dma.is_global(pad->state, address) ? LANDED : IN_PLACE;
}
