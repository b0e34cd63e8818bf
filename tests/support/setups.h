/* The ways that the routines' tests are run. The same tests make two programs: one for every host
 * kernel set, and one for the GPUs of whichever plug-in is loaded, real or simulated. */
#ifndef ASHLAR_TESTS_SUPPORT_SETUPS_H
#define ASHLAR_TESTS_SUPPORT_SETUPS_H

#include "support/matrices.h"

/* Called once. With `on_gpus` it is false if there are none. */
bool setups_begin(bool on_gpus);
void setups_end(void);

/* One combination of kernel set or GPUs, precision and layout. */
struct setup {
    ashlar_context *context;
    int number; /* runs through every combination, and seeds the random sequence */
    char type;
    int layout;
    char uplo;
    bool on_gpus;
};

/* How many numbers make a full round. */
int setup_count(void);

/* With random tiles, threads and simulator seed. Frees the matrices of the setup before. */
struct setup setup_number(int number);

#define FOR_SETUPS(s, rounds)                                                            \
    for (struct setup s = setup_number(0); (s).number < repeats((rounds)*setup_count()); \
         (s) = setup_number((s).number + 1))

/* The same and then, on the host, one more round with the default tiles, where a small call needs
 * no graph. */
struct setup setup_or_direct(int number, int rounds);
#define FOR_SETUPS_AND_DIRECT(s, rounds)                                  \
    for (struct setup s = setup_or_direct(0, rounds);                     \
         (s).number < repeats(((rounds) + !(s).on_gpus) * setup_count()); \
         (s) = setup_or_direct((s).number + 1, rounds))

/* The host width applies only where there are GPUs. */
void set_tiles(struct setup s, int64_t tile, int64_t host_width, int64_t narrow_width);
void set_option(ashlar_context *target, ashlar_option option, int64_t value);
int64_t statistic(ashlar_statistic which);

/* A symbol of the plug-in that ASHLAR_CUDA_PLUGIN names, or of a library that it uses. */
void *plugin_symbol(const char *name);

/* Simulated GPU 0 has a third of the others' speed. */
enum { SLOW_GPU = 0, SLOWER_BY = 3 };

/* The simulator's controls, or NULL on the host and on real GPUs. */
const struct sim_control *simulator(void);

#endif
