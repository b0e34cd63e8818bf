/* What the tests of a plug-in share: its table, and matrices held on both sides of it. */
#ifndef ASHLAR_TESTS_KERNELS_GPU_RIG_H
#define ASHLAR_TESTS_KERNELS_GPU_RIG_H

#include "base/primitives/device_driver.h"
#include "kernels_gpu/element.h"
#include "kernels_gpu/sim/control.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

extern const struct device_driver *driver;
extern const struct sim_control *sim; /* NULL on a real GPU */

/* A cmocka group set-up that loads the plug-in named by ASHLAR_CUDA_PLUGIN. It fails without a GPU.
 */
int load_plugin(void **state);

/* Opened and attached. */
struct stream *stream_on(int device, enum stream_role role);

/* Polls until the stream's work so far is done or has failed. It asserts nothing. */
enum event_state await(struct stream *stream);

/* A matrix inside a larger array. Every element starts random, with parts in [-1, 1], so that a
 * stray read spoils the result and a stray write shows. */
struct matrix {
    struct view input;  /* pinned: what goes up */
    struct view device; /* on device 0 */
    struct view output; /* pinned: what came down */
};

struct matrix matrix_new(enum precision precision, int64_t rows, int64_t cols, bool adjoint);
void matrix_free(struct matrix m);

/* Both move the whole array. The second waits for it. */
void matrix_upload(struct stream *stream, struct matrix m);
void matrix_download(struct stream *stream, struct matrix m);

/* Asserts that the array came down with the bits it went up with, except where `written` has
 * stored elements. `written` is `output` with a shape, or a leading block of it. */
void assert_untouched_outside(struct matrix m, struct view written);

/* Asserts LAPACK's test: |got - expected| / (scale eps) < 30. NaN fails. */
void assert_close(enum precision precision, double complex got, double complex expected,
                  double scale);

#endif
