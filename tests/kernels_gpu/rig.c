#include "kernels_gpu/rig.h"

#include <dlfcn.h>
#include <float.h>
#include <stdio.h>
#include <stdlib.h>

const struct device_driver *driver;
const struct sim_control *sim;

/* The border before and after a matrix, in both directions. */
enum { BEFORE = 1, AFTER = 2 };

int load_plugin(void **state)
{
    (void)state;
    const char *path = getenv("ASHLAR_CUDA_PLUGIN");
    void *plugin = path ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : NULL;
    driver = plugin ? dlsym(plugin, DEVICE_DRIVER_SYMBOL) : NULL;
    if (!driver) {
        fprintf(stderr, "%s\n", path ? dlerror() : "ASHLAR_CUDA_PLUGIN is not set");
        return -1;
    }
    sim = dlsym(plugin, SIM_CONTROL_SYMBOL);
    if (driver->abi == DEVICE_DRIVER_ABI && driver->count() > 0)
        return 0;
    fprintf(stderr, "%s: %s\n", path,
            driver->abi == DEVICE_DRIVER_ABI ? driver->why() : "built for another version");
    return -1;
}

struct stream *stream_on(int device, enum stream_role role)
{
    struct stream *stream = driver->open_stream(device, role);
    if (!stream)
        fail_msg("%s", driver->why());
    driver->attach(stream);
    return stream;
}

enum event_state await(struct stream *stream)
{
    enum { LAST = STREAM_EVENTS - 1 };
    enum event_state state = driver->record(stream, LAST) ? EVENT_PENDING : EVENT_FAILED;
    while (state == EVENT_PENDING)
        state = driver->poll(stream, LAST);
    return state;
}

static struct view array_around(struct view v)
{
    v = view_stored(v);
    return view_block(v, -BEFORE, -BEFORE, v.rows + BEFORE + AFTER, v.cols + BEFORE + AFTER);
}

/* The device's leading dimension differs from the host's, as it does in the runtime. */
static struct view bordered(bool on_device, enum precision precision, int64_t rows, int64_t cols)
{
    int64_t ld = BEFORE + rows + AFTER + on_device;
    int64_t bytes = ld * (BEFORE + cols + AFTER) * element_bytes(precision);
    void *memory = on_device ? driver->allocate(0, bytes) : driver->allocate_pinned(0, bytes);
    if (!memory)
        fail_msg("%s", driver->why());
    return view_block(view_of(precision, memory, 0, 0, ld), BEFORE, BEFORE, rows, cols);
}

struct matrix matrix_new(enum precision precision, int64_t rows, int64_t cols, bool adjoint)
{
    if (adjoint) {
        struct matrix m = matrix_new(precision, cols, rows, false);
        return (struct matrix){view_adjoint(m.input), view_adjoint(m.device),
                               view_adjoint(m.output)};
    }
    struct matrix m = {.input = bordered(false, precision, rows, cols),
                       .device = bordered(true, precision, rows, cols),
                       .output = bordered(false, precision, rows, cols)};
    struct view array = array_around(m.input);
    for (int64_t j = 0; j < array.cols; j++)
        for (int64_t i = 0; i < array.rows; i++)
            element_set(array, i, j, (2 * drand48() - 1) + (2 * drand48() - 1) * I);
    return m;
}

void matrix_free(struct matrix m)
{
    driver->release_pinned(0, array_around(m.input).data);
    driver->release(0, array_around(m.device).data);
    driver->release_pinned(0, array_around(m.output).data);
}

void matrix_upload(struct stream *stream, struct matrix m)
{
    driver->upload(stream, array_around(m.input), array_around(m.device));
}

void matrix_download(struct stream *stream, struct matrix m)
{
    driver->download(stream, array_around(m.device), array_around(m.output));
    if (await(stream) != EVENT_FIRED)
        fail_msg("%s", driver->failure(stream));
}

void assert_untouched_outside(struct matrix m, struct view written)
{
    struct view before = array_around(m.input), after = array_around(m.output);
    written = view_stored(written);
    for (int64_t j = 0; j < before.cols; j++) {
        for (int64_t i = 0; i < before.rows; i++) {
            int64_t row = i - BEFORE, col = j - BEFORE;
            if (row < 0 || col < 0 || row >= written.rows || col >= written.cols ||
                !element_is_stored(written, row, col))
                assert_memory_equal(element_address(before, i, j), element_address(after, i, j),
                                    element_bytes(before.precision));
        }
    }
}

void assert_close(enum precision precision, double complex got, double complex expected,
                  double scale)
{
    double epsilon = (is_single(precision) ? FLT_EPSILON : DBL_EPSILON) / 2;
    double ratio = cabs(got - expected) / (scale * epsilon);
    if (!(ratio < 30))
        fail_msg("precision %c: got %g%+gi for %g%+gi, a ratio of %g", "sdcz"[precision],
                 creal(got), cimag(got), creal(expected), cimag(expected), ratio);
}
