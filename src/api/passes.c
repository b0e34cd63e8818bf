#include "api/passes.h"

#include <math.h>

#include "kernels_cpu/elementwise.h"

struct view for_passes(struct call *call, struct view array)
{
    bool reached = is_on_device(call, array) &&
                   (call->residence.held || residence_hold(call, call->residence.device, 0));
    return reached ? array : on_host(call, array);
}

void begin_trying_on_gpu(struct call *call)
{
    call->tolerated =
        call->residence.count > 0 && !call->status ? 1U << ASHLAR_ERROR_OUT_OF_MEMORY : 0;
}

/* The held GPU, on the calling thread. */
struct visit {
    struct executor x;
    void *context;
};

static bool begin_if_on_device(struct call *call, struct view v, struct visit *visit)
{
    if (view_is_empty(v) || !is_on_device(call, v))
        return false;
    const struct gpu *gpu = call->residence.held;
    visit->x =
        (struct executor){.ops = &gpu->driver->primitives, .stream = gpu->streams[STREAM_SOLVER]};
    visit->context = gpu->driver->attach(visit->x.stream);
    return true;
}

static void end(struct call *call, const struct visit *visit)
{
    const struct gpu *gpu = call->residence.held;
    gpu->driver->drain(visit->x.stream);
    gpu->driver->detach(visit->context);
    if (gpu->driver->failure(visit->x.stream))
        fail_on_device(call, gpu->device, gpu->driver->failure(visit->x.stream));
}

void pass_largest_of_columns(struct call *call, struct view v, double *results)
{
    struct visit visit;
    if (begin_if_on_device(call, v, &visit)) {
        visit.x.ops->largest(&visit.x, v, v.cols, results);
        end(call, &visit);
        return;
    }
    for (int64_t j = 0; j < v.cols; j++)
        results[j] = elementwise(v)->largest(view_cols(v, j, 1));
}

double pass_largest(struct call *call, struct view v)
{
    struct visit visit;
    double largest;
    if (!begin_if_on_device(call, v, &visit))
        return elementwise(v)->largest(v);
    visit.x.ops->largest(&visit.x, v, 1, &largest);
    end(call, &visit);
    return largest;
}

double pass_hermitian_norm(struct call *call, struct view a)
{
    struct visit visit;
    if (!begin_if_on_device(call, a, &visit))
        return NAN;
    double norm = visit.x.ops->hermitian_norm(&visit.x, a);
    end(call, &visit);
    return norm;
}

static bool converted_on_device(struct call *call, struct view from, struct view to,
                                double real_factor, double imaginary_factor)
{
    struct visit visit;
    if (!begin_if_on_device(call, from, &visit))
        return false;
    visit.x.ops->convert(&visit.x, from, to, real_factor, imaginary_factor);
    end(call, &visit);
    return true;
}

void pass_scale(struct call *call, struct view v, double real_factor, double imaginary_factor)
{
    if (!converted_on_device(call, v, v, real_factor, imaginary_factor))
        elementwise(v)->scale(v, real_factor, imaginary_factor);
}

bool pass_convert(struct call *call, struct view from, struct view to)
{
    if (!converted_on_device(call, from, to, 1, 1))
        return elementwise(from)->convert(from, to);
    return !isinf(pass_largest(call, view_shaped(to, from.shape)));
}

void pass_copy(struct call *call, struct view from, struct view to)
{
    if (!converted_on_device(call, from, to, 1, 1))
        call_host_kernels(call)->copy(NULL, from, to);
}

void pass_add(struct call *call, struct view from, struct view to)
{
    struct visit visit;
    if (!begin_if_on_device(call, to, &visit)) {
        call_host_kernels(call)->add(NULL, 1, from, to);
        return;
    }
    visit.x.ops->add(&visit.x, 1, view_stored(from), view_stored(to));
    end(call, &visit);
}

void pass_clear(struct call *call, struct view v)
{
    struct visit visit;
    if (!begin_if_on_device(call, v, &visit)) {
        call_host_kernels(call)->clear(NULL, v);
        return;
    }
    visit.x.ops->clear(&visit.x, view_stored(v));
    end(call, &visit);
}
