#include "scratchpad/nests/choices.h"

#include <string.h>

#include "base/process.h"

enum { CHOICES = 256 };

struct nest_shape {
    int64_t callbacks[2], millicycles, local, shared, threads, tile;
    int64_t loops[ASHLAR_NEST_LOOPS][3];
    uint8_t arrays[ASHLAR_NEST_ARRAYS][6];
};

/* Under the process lock. */
static struct choice {
    struct nest_shape shape;
    struct mapping mapping;
} choices[CHOICES];
static int64_t made; /* a new choice takes the place of the oldest */

static uint8_t bits_of(int64_t x)
{
    return x > 0 ? 64 - __builtin_clzll(x) : 0;
}

static struct nest_shape nest_shape_of(const struct search *s)
{
    const ashlar_nest *nest = s->nest;
    struct nest_shape shape = {.callbacks = {(intptr_t)nest->footprint, (intptr_t)nest->trace},
                               .millicycles = (int64_t)(1000 * nest->cycles_per_access),
                               .local = s->room.local,
                               .shared = s->room.shared,
                               .threads = s->threads,
                               .tile = s->given.tile};
    for (int64_t l = 0; l < nest->loop_count; l++) {
        const ashlar_loop *loop = &nest->loops[l];
        const int64_t traits[] = {bits_of(loop->end - loop->begin), loop->tile,
                                  !!loop->independent};
        memcpy(shape.loops[l], traits, sizeof traits);
    }
    for (int64_t a = 0; a < nest->array_count; a++) {
        const ashlar_array *array = &nest->arrays[a];
        const struct home home = s->given.homes[a];
        const uint8_t traits[] = {
            bits_of(array->element_bytes), bits_of(array->ld), array->use,
            array_namesake(nest, a),       home.level,         home.buffering};
        memcpy(shape.arrays[a], traits, sizeof traits);
    }
    return shape;
}

static struct choice *find_choice(const struct nest_shape *shape)
{
    for (int64_t i = 0; i < min64(made, CHOICES); i++)
        if (memcmp(&choices[i].shape, shape, sizeof *shape) == 0)
            return &choices[i];
    return NULL;
}

bool choice_recall(const struct search *search, struct mapping *mapping)
{
    const struct nest_shape shape = nest_shape_of(search);
    pthread_mutex_t *lock = process_lock_to_read();
    const struct choice *choice = find_choice(&shape);
    if (choice)
        *mapping = choice->mapping;
    pthread_mutex_unlock(lock);
    return choice != NULL;
}

void choice_remember(const struct search *search, const struct mapping *mapping)
{
    const struct nest_shape shape = nest_shape_of(search);
    process_lock();
    struct choice *choice = find_choice(&shape);
    *(choice ? choice : &choices[made++ % CHOICES]) = (struct choice){shape, *mapping};
    process_unlock();
}
