/* Runs a tiled loop nest while DMA moves its arrays through scratchpad buffers, and a model that
 * chooses the buffers and the tile size.
 *
 * Enumerators keep their values. Only ashlar_nest grows, at its end; the other structs are final.
 */
#ifndef ASHLAR_STREAMING_H
#define ASHLAR_STREAMING_H

#include <ashlar/scratchpad.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* ---- Nests ----------------------------------------------------------------------------------- */

enum { ASHLAR_NEST_LOOPS = 8, ASHLAR_NEST_ARRAYS = 32 }; /* the most of each */

/* A loop over begin <= i < end, cut into tiles from `begin` on. */
typedef struct ashlar_loop {
    int64_t begin, end;
    int64_t tile; /* iterations in a tile, or ASHLAR_AUTO to leave that to the mapping */

    /* Not 0 if two tiles may run at once when this is the outermost loop in which they differ: no
     * rectangle of one meets a written rectangle of the other. The first such loop, and those that
     * directly follow it, are shared out among threads. */
    int64_t independent;
} ashlar_loop;

typedef enum ashlar_use {
    ASHLAR_USE_READ = 0,
    ASHLAR_USE_WRITE = 1, /* the kernel sets every element of the rectangle before reading it */
    ASHLAR_USE_UPDATE = 2 /* it may read and write any; the whole rectangle counts as written */
} ashlar_use;

/* Element (row, col) is the one at index row * ld + col of `data`. A vector is row 0. */
typedef struct ashlar_array {
    const char *name; /* for mappings and messages: 1 to 63 letters, digits and underscores */
    void *data;
    int64_t element_bytes, ld;
    ashlar_use use;
} ashlar_array;

/* Empty if rows or cols is 0 or less. With more than one row, cols is at most the array's ld. Every
 * element must exist, since all are copied; row and col may be negative. */
typedef struct ashlar_rectangle {
    int64_t row, col, rows, cols;
} ashlar_rectangle;

/* Where a kernel finds a rectangle: element (r, c) of the array is at index
 * (r - row) * ld + (c - col) of `data`, which is NULL if the rectangle is empty. */
typedef struct ashlar_window {
    void *data;
    int64_t ld, row, col;
} ashlar_window;

/* Takes a kernel's accesses, for the model and the timed back end. */
typedef struct ashlar_probe ashlar_probe;

/* A tile is the iterations begin[l] <= i < end[l] of each loop l. Tiles run in lexicographic order,
 * and each sees what the earlier ones wrote. One whose rectangles are all empty is skipped. Several
 * threads may be in the callbacks at once. */
typedef struct ashlar_nest {
    int64_t size;                    /* sizeof(ashlar_nest) */
    int64_t loop_count, array_count; /* each at least 1 */
    const ashlar_loop *loops;
    const ashlar_array *arrays;
    void *user;

    /* Sets each array's rectangle, halo included; they start empty. It is called many times for a
     * tile, and for sizes that are never run, so it must not depend on what kernels write. Arrays
     * may share memory, but within a tile a written rectangle must meet no other. */
    void (*footprint)(void *user, const int64_t *begin, const int64_t *end,
                      ashlar_rectangle *rectangles);

    /* Computes a tile, with a window for each array. */
    void (*kernel)(void *user, const int64_t *begin, const int64_t *end,
                   const ashlar_window *windows);

    /* Passes the kernel's accesses to ashlar_probe_touch, in order, and writes nothing. The model
     * calls it before any kernel has run. If it is NULL, the kernel is taken to go once through
     * each rectangle. */
    void (*trace)(void *user, const int64_t *begin, const int64_t *end,
                  const ashlar_window *windows, ashlar_probe *probe);

    double cycles_per_access; /* the kernel's, when nothing stalls it; 0 means 1 */
} ashlar_nest;

/* `element` is in the window of array number `array`, and `access` is READ or WRITE. */
void ashlar_probe_touch(ashlar_probe *probe, int64_t array, const void *element,
                        ashlar_access access);

/* ---- Running --------------------------------------------------------------------------------- */

/* A mapping is text such as "A=local:double,B=shared:circular,C=cached,tile=64".
 *
 *   NAME=cached            the kernel uses the array where it lies, whatever `is_global` says
 *   NAME=LEVEL:BUFFERING   LEVEL is local or shared; BUFFERING is single, double or circular
 *   *=...                  the same for every array that is not named
 *   tile=NUMBER            for every loop whose tile is ASHLAR_AUTO
 *
 * The model chooses whatever is left out, ":BUFFERING" included. NULL leaves out everything. */

/* Runs the nest, as the routines of scratchpad.h run: in its turn, so the callbacks must make no
 * call on the same `pad`, unless that is NULL. An array that the mapping leaves out is buffered if
 * it is global, and otherwise cached. The model is that of the built-in chip, with the back end's
 * capacities. Its choice is kept for later nests with the same callbacks and about the same sizes,
 * for as long as it fits.
 *
 * After ASHLAR_ERROR_BACK_END the arrays hold unfinished work. After any other failure no kernel
 * has run, so the caller can still do the work another way. */
ashlar_status ashlar_stream(ashlar_scratchpad *pad, const ashlar_nest *nest, const char *mapping);

/* For a caller that weighs ashlar_stream against plain loops: the default context's threads if
 * ashlar_scratchpad_is_direct(NULL), and otherwise 0. */
int64_t ashlar_direct_threads(void);

/* For translated code, which cannot include <stdio.h> without taking names from its file: prints
 * ashlar_last_error() and then `suffix` on standard error. On bare metal it does nothing. */
void ashlar_print_last_error(const char *suffix);

/* ---- The model ------------------------------------------------------------------------------- */

/* A machine description, with the contention measured on its timed back end. Wherever one is taken,
 * NULL means the built-in KeyStone II. */
typedef struct ashlar_chip ashlar_chip;

/* The file is JSON, of at most 1 MiB. */
ashlar_status ashlar_chip_load(const char *path, ashlar_chip **chip);
void ashlar_chip_destroy(ashlar_chip *chip); /* NULL is ignored */

/* Calls `report` for each completion of `mapping` that fits the chip, the fastest first, until it
 * returns other than 0. The text lasts for that call, and the cycles are predicted. No kernel runs,
 * and no array changes. */
ashlar_status ashlar_stream_rank(const ashlar_chip *chip, const ashlar_nest *nest,
                                 const char *mapping,
                                 int (*report)(void *user, const char *mapping, double cycles),
                                 void *user);

/* Runs the nest on the chip's timed back end. The results are real and the cycles simulated. */
ashlar_status ashlar_stream_simulate(const ashlar_chip *chip, const ashlar_nest *nest,
                                     const char *mapping, double *cycles);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
