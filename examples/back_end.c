/* A back end for a chip with 48 KiB of scratchpad and a DMA engine that works through a queue of
 * descriptors. The engine is modelled here; on a real chip, `submit` and `wait_for` would write and
 * poll its registers.
 *
 *     ashlar-translate back_end.c -o translated.c
 *     lib=$(pkg-config --variable=libdir ashlar)
 *     cc translated.c $(pkg-config --cflags --libs ashlar) -Wl,-rpath,$lib
 *
 * It compiles untranslated too, and its loops then make no transfers. It needs nothing from the C
 * library but for main's messages, so it also runs on bare metal. */
#include <ashlar/scratchpad.h>
#include <stddef.h>
#if __STDC_HOSTED__
#include <stdio.h>
#endif

enum { SRAM_BYTES = 48 << 10, QUEUE = 8 };

struct chip {
    _Alignas(64) char sram[SRAM_BYTES];
    int64_t allocated;
    ashlar_region from[QUEUE], to[QUEUE];
    int64_t submitted, completed;
};

static const char *wait_for(void *state, ashlar_event event)
{
    for (struct chip *chip = state; chip->completed <= event.number; chip->completed++) {
        ashlar_region from = chip->from[chip->completed % QUEUE];
        ashlar_region to = chip->to[chip->completed % QUEUE];
        for (int64_t line = 0; line < from.lines; line++)
            for (int64_t byte = 0; byte < from.width; byte++)
                ((char *)to.data)[line * to.pitch + byte] =
                    ((char *)from.data)[line * from.pitch + byte];
    }
    return NULL;
}

/* This engine takes gets and puts alike. A full queue must first move up. */
static const char *submit(void *state, const ashlar_region *from, const ashlar_region *to,
                          ashlar_event *event)
{
    struct chip *chip = state;
    event->number = chip->submitted++;
    wait_for(chip, (ashlar_event){.number = event->number - QUEUE});
    chip->from[event->number % QUEUE] = *from;
    chip->to[event->number % QUEUE] = *to;
    return NULL;
}

static int is_global(void *state, const void *address)
{
    return (uintptr_t)address - (uintptr_t)((struct chip *)state)->sram >= SRAM_BYTES;
}

static int64_t capacity(void *state, ashlar_memory memory)
{
    return memory == ASHLAR_MEMORY_SCRATCHPAD ? SRAM_BYTES - ((struct chip *)state)->allocated : 0;
}

static void *allocate(void *state, ashlar_memory memory, int64_t bytes)
{
    struct chip *chip = state;
    if (bytes > capacity(chip, memory))
        return NULL;
    char *start = chip->sram + chip->allocated;
    chip->allocated += (bytes + 63) / 64 * 64;
    return start;
}

static const char *release(void *state, ashlar_memory memory, void *allocation)
{
    (void)memory;
    ((struct chip *)state)->allocated = (char *)allocation - ((struct chip *)state)->sram;
    return NULL;
}

static const char *init(void *user, int64_t bytes, void **state)
{
    *state = user;
    return bytes == ASHLAR_AUTO || bytes == SRAM_BYTES ? NULL : "the scratchpad has 48 KiB";
}

static void finalize(void *state)
{
    (void)state;
}

static const ashlar_dma example_dma = {
    .size = sizeof(ashlar_dma),
    .name = "example",
    .init = init,
    .finalize = finalize,
    .get = submit,
    .put = submit,
    .wait = wait_for,
    .is_global = is_global,
    .capacity = capacity,
    .allocate = allocate,
    .release = release,
};

/* Each matrix is over twice the scratchpad. */
enum { ORDER = 120 };
static double ones[ORDER][ORDER], square[ORDER][ORDER], sums[ORDER][ORDER];

/* The translator makes a product of this nest, and runs it on the default scratchpad. */
static void add_square(void)
{
#pragma scop
    for (int i = 0; i < ORDER; i++)
        for (int j = 0; j < ORDER; j++)
            for (int p = 0; p < ORDER; p++)
                square[i][j] += ones[i][p] * ones[p][j];
#pragma endscop
}

/* This one it streams through buffers, tile by tile. */
static void add_neighbours(void)
{
#pragma scop
    for (int i = 0; i < ORDER; i++)
        for (int j = 0; j < ORDER - 1; j++)
            sums[i][j] = square[i][j] + square[i][j + 1];
#pragma endscop
}

enum { BY_CALL, BY_PRODUCT_NEST, BY_TILED_NEST, STAGES };

/* Gives the number of wrong elements, or -1 after a failure. It notes each stage's transfers. */
static int try_out(struct chip *chip, int64_t transfers[STAGES])
{
    for (int i = 0; i < ORDER * ORDER; i++)
        ones[i / ORDER][i % ORDER] = 1;

    /* The queue has no lock, so one thread. */
    ashlar_scratchpad *pad;
    if (ashlar_scratchpad_create(NULL, &example_dma, chip, SRAM_BYTES, &pad) ||
        ashlar_scratchpad_set(pad, ASHLAR_SCRATCHPAD_THREADS, 1) ||
        ashlar_dgemm(pad, ASHLAR_ROW_MAJOR, 'N', 'N', ORDER, ORDER, ORDER, 1, *ones, ORDER, *ones,
                     ORDER, 0, *square, ORDER)) {
        ashlar_scratchpad_destroy(pad);
        return -1;
    }
    transfers[BY_CALL] = chip->completed;

    ashlar_scratchpad_set_default(pad);
    add_square();
    transfers[BY_PRODUCT_NEST] = chip->completed - transfers[BY_CALL];
    add_neighbours();
    transfers[BY_TILED_NEST] = chip->completed - transfers[BY_CALL] - transfers[BY_PRODUCT_NEST];
    ashlar_scratchpad_destroy(pad);

    int wrong = 0;
    for (int i = 0; i < ORDER; i++)
        for (int j = 0; j < ORDER - 1; j++)
            wrong += sums[i][j] != 4 * ORDER;
    return wrong;
}

#if __STDC_HOSTED__
int main(void)
{
    static struct chip chip;
    int64_t transfers[STAGES];
    int wrong = try_out(&chip, transfers);
    if (wrong < 0)
        fprintf(stderr, "%s\n", ashlar_last_error());
    else
        printf("transfers: %lld by the call, %lld by the product nest, %lld by the tiled nest; "
               "%d wrong elements\n",
               (long long)transfers[BY_CALL], (long long)transfers[BY_PRODUCT_NEST],
               (long long)transfers[BY_TILED_NEST], wrong);
    return wrong != 0;
}
#endif
