/* Moves a job's arrays to where they are wanted and back, and sets its fault. */
#include <inttypes.h>
#include <string.h>

#include "runtime/device/job_runs.h"

const struct device_driver *driver(void)
{
    return plugin_symbol(DEVICE_DRIVER_SYMBOL);
}

ashlar_context *streamed_context(void *stream)
{
    ashlar_context *context = NULL;
    expect_equal(ashlar_context_create(&context), 0);
    expect_equal(ashlar_set_stream(context, stream), 0);
    return context;
}

/* Adds `sign` times one GPU's counts. */
static void add_counts(struct sim_device_counts *total, struct sim_device_counts c, int sign)
{
    total->allocations += sign * (c.allocations + c.pinned_allocations + c.handles);
    total->bytes_held += sign * c.bytes_held;
    total->creations += sign * c.creations;
    total->launches += sign * c.launches;
    total->urgent_launches += sign * c.urgent_launches;
    total->kernels += sign * c.kernels;
    total->householder_panels += sign * c.householder_panels;
    total->bytes_up += sign * c.bytes_up;
    total->bytes_down += sign * c.bytes_down;
    total->bytes_from_peers += sign * c.bytes_from_peers;
    total->synchronizations += sign * c.synchronizations;
}

struct sim_device_counts total_counts(void)
{
    struct sim_device_counts total = {0};
    for (int device = 0; device < SIM_MAX_GPUS; device++)
        add_counts(&total, simulator()->counts(device), 1);
    return total;
}

static void copy_words(const struct run *run, const void *from, void *to, size_t bytes, bool up)
{
    int64_t words = (int64_t)bytes / 4;
    expect(driver()->copy_now(run->device, view_of(PRECISION_S, from, words, 1, words),
                              view_of(PRECISION_S, to, words, 1, words), up));
}

void *place(struct run *run, struct stored array)
{
    int i = run->placed++;
    run->arrays[i] = array;
    run->places[i] = array.data;
    if (run->kinds[i] == ARRAY_PINNED) {
        expect_equal(
            ashlar_pinned_allocate(run->s.context, (int64_t)bytes_of(array), &run->places[i]), 0);
        memcpy(run->places[i], array.data, bytes_of(array));
    } else if (run->kinds[i] == ARRAY_DEVICE) {
        run->places[i] = driver()->allocate(run->device, (int64_t)bytes_of(array));
        copy_words(run, array.data, run->places[i], bytes_of(array), true);
    }
    return run->places[i];
}

void arm(struct run *run)
{
    if (!simulator())
        return;
    run->counts = total_counts();
    run->calls_before = simulator()->calls();
    simulator()->fail_again(run->fail_again);
    (run->passing ? simulator()->refuse_call : simulator()->fail_call)(run->failing_call);
}

bool succeeded(struct run *run, ashlar_status status)
{
    if (simulator()) {
        struct sim_device_counts before = run->counts;
        run->struck =
            run->failing_call && simulator()->calls() - run->calls_before >= run->failing_call;
        run->counts = total_counts();
        add_counts(&run->counts, before, -1);
        simulator()->clear_faults();
    }
    for (int i = 0; i < run->placed; i++) {
        struct stored array = run->arrays[i];
        if (run->kinds[i] == ARRAY_PINNED) {
            memcpy(array.data, run->places[i], bytes_of(array));
            ashlar_pinned_free(run->places[i]);
        } else if (run->kinds[i] == ARRAY_DEVICE) {
            copy_words(run, run->places[i], array.data, bytes_of(array), false);
            driver()->release(run->device, run->places[i]);
        }
        expect(padding_is_intact(array));
    }
    run->placed = 0;
    return status == ASHLAR_SUCCESS;
}

ashlar_status run_job(int job, struct run *run)
{
    describe_case("setup %d: %s, %c, layout %d, uplo %c, n %" PRId64 ", nrhs %" PRId64
                  ", arrays %d%d%d, failing call %" PRId64,
                  run->s.number, jobs[job].name, run->s.type, run->s.layout, run->s.uplo, run->n,
                  run->nrhs, run->kinds[0], run->kinds[1], run->kinds[2], run->failing_call);
    ashlar_status status = jobs[job].run(run, jobs[job].variant);
    free_kept();
    expect(!jobs[job].on_host || statistic(ASHLAR_STATISTIC_GPU_TASKS) == 0);
    expect(!simulator() || simulator()->violations() == 0);
    return status;
}

/* The steps grow, to get past a real solver's workspace. */
int64_t run_with_least_memory(int job, struct run *run, int64_t tile)
{
    int64_t column = tile * run->n * 4, cap = 3 * column;
    do {
        cap += max64(column, cap / 8);
        expect(cap < INT64_C(1) << 32);
        set_option(run->s.context, ASHLAR_OPTION_GPU_MEMORY, cap);
        expect_equal(run_job(job, run), 0);
    } while (!jobs[job].on_host && !statistic(ASHLAR_STATISTIC_GPUS));
    return cap;
}
