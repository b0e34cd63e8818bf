/* What a scratchpad's handle does with and without an operating system. */
#include "base/errors.h"
#include "scratchpad/products/platform.h"

static const char *first_missing(const ashlar_dma *dma)
{
    const struct {
        const char *name;
        bool present;
    } entries[] = {{"name", dma->name},
                   {"init", dma->init},
                   {"finalize", dma->finalize},
                   {"get", dma->get},
                   {"put", dma->put},
                   {"wait", dma->wait},
                   {"is_global", dma->is_global},
                   {"capacity", dma->capacity},
                   {"allocate", dma->allocate},
                   {"release", dma->release}};
    for (size_t i = 0; i < sizeof entries / sizeof *entries; i++)
        if (!entries[i].present)
            return entries[i].name;
    return NULL;
}

/* A table from an older header lacks the later entries, and one from a newer has more. */
ashlar_status scratchpad_start(ashlar_scratchpad *pad, const ashlar_dma *dma, void *user,
                               int64_t bytes)
{
    if (dma->size < (int64_t)offsetof(ashlar_dma, watch) || dma->size % (int64_t)sizeof(void *))
        return fail(ASHLAR_ERROR_ARGUMENT, "dma->size is %lld, but must be sizeof(ashlar_dma)",
                    (long long)dma->size);
    if (bytes < ASHLAR_AUTO)
        return fail(ASHLAR_ERROR_ARGUMENT, "bytes is %lld, but must be a size or ASHLAR_AUTO",
                    (long long)bytes);
    *pad = (ashlar_scratchpad){0};
    __builtin_memcpy(&pad->dma, dma, min64(dma->size, sizeof *dma));
    pad->dma.size = sizeof *dma;
    const char *missing = first_missing(&pad->dma);
    if (missing)
        return fail(ASHLAR_ERROR_ARGUMENT, "dma->%s is NULL", missing);
    for (int option = 0; option < SCRATCHPAD_OPTIONS; option++)
        pad->options[option] = ASHLAR_AUTO;
    const char *cause = dma->init(user, bytes, &pad->state);
    return cause
               ? fail(ASHLAR_ERROR_BACK_END, "the %s back end did not start: %s", dma->name, cause)
               : ASHLAR_SUCCESS;
}

ashlar_status ashlar_scratchpad_back_end(ashlar_scratchpad *pad, const ashlar_dma **dma,
                                         void **state)
{
    if (!pad || !dma || !state)
        return fail(ASHLAR_ERROR_ARGUMENT, "%s is NULL", !pad ? "pad" : !dma ? "dma" : "state");
    *dma = &pad->dma;
    *state = pad->state;
    return ASHLAR_SUCCESS;
}

ashlar_status ashlar_scratchpad_set(ashlar_scratchpad *pad, ashlar_scratchpad_option option,
                                    int64_t value)
{
    static const char *const names[SCRATCHPAD_OPTIONS] = {
        "THREADS",          "HELPERS",         "SCHEDULE",         "L1_BYTES",
        "L2_BYTES",         "L3_BYTES",        "FMA_LATENCY",      "FMA_UNITS",
        "THREAD_BANDWIDTH", "TOTAL_BANDWIDTH", "CORES_READ_GLOBAL"};
    if (!pad)
        return fail(ASHLAR_ERROR_ARGUMENT, "pad is NULL");
    if ((unsigned)option >= SCRATCHPAD_OPTIONS)
        return fail(ASHLAR_ERROR_ARGUMENT, "option is %lld, which names no option",
                    (long long)option);
    bool is_a_switch =
        option == ASHLAR_SCRATCHPAD_SCHEDULE || option == ASHLAR_SCRATCHPAD_CORES_READ_GLOBAL;
    long long least = is_a_switch ? 0 : 1, most = is_a_switch ? 1 : INT32_MAX;
    if (value != ASHLAR_AUTO && (value < least || value > most))
        return fail(ASHLAR_ERROR_SETTING, "ASHLAR_SCRATCHPAD_%s is %lld, but must be %lld to %lld",
                    names[option], (long long)value, least, most);
    pad->options[option] = value;
    if (value != ASHLAR_AUTO)
        pad->described = true;
    return ASHLAR_SUCCESS;
}

ashlar_status ashlar_scratchpad_plan(ashlar_scratchpad *pad, ashlar_plan_figure figure,
                                     int64_t *value)
{
    if (!pad || !value)
        return fail(ASHLAR_ERROR_ARGUMENT, "%s is NULL", pad ? "value" : "pad");
    if ((unsigned)figure >= PLAN_FIGURES)
        return fail(ASHLAR_ERROR_ARGUMENT, "figure is %lld, which names none", (long long)figure);
    *value = pad->figures[figure];
    return ASHLAR_SUCCESS;
}
