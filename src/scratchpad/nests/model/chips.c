/* Chips: descriptions whose contention has been fitted. */
#include <stdatomic.h>
#include <stdlib.h>

#include "base/errors.h"
#include "base/pthread_cancel.h"
#include "base/stack.h"
#include "scratchpad/nests/model/contention.h"

struct making {
    const char *path;
    ashlar_chip *chip;
    ashlar_status status;
};

static ashlar_status no_memory(void)
{
    return fail(ASHLAR_ERROR_OUT_OF_MEMORY, "out of memory for a chip");
}

static void read_and_fit(void *argument)
{
    struct making *m = argument;
    m->status = description_read(m->path, &m->chip->description);
    if (!m->status && !contention_fit(&m->chip->description, &m->chip->contention))
        m->status = no_memory();
}

static ashlar_status make_chip(const char *path, ashlar_chip **chip)
{
    DEFER_PTHREAD_CANCEL;
    struct making making = {.path = path, .chip = stack_reserve() ? malloc(sizeof **chip) : NULL};
    if (!making.chip)
        return no_memory();
    ashlar_private_run_deep(read_and_fit, &making);
    if (making.status) {
        free(making.chip);
        return making.status;
    }
    *chip = making.chip;
    return ASHLAR_SUCCESS;
}

ashlar_status ashlar_chip_load(const char *path, ashlar_chip **chip)
{
    if (chip)
        *chip = NULL;
    if (!path || !chip)
        return fail(ASHLAR_ERROR_ARGUMENT, "%s is NULL", path ? "chip" : "path");
    return make_chip(path, chip);
}

void ashlar_chip_destroy(ashlar_chip *chip)
{
    free(chip);
}

ashlar_status chip_or_built_in(const ashlar_chip **chip)
{
    static _Atomic(ashlar_chip *) built_in;
    if (!*chip && !built_in) {
        ashlar_chip *made = NULL, *none = NULL;
        ashlar_status status = make_chip(NULL, &made);
        if (status)
            return status;
        if (!atomic_compare_exchange_strong(&built_in, &none, made))
            free(made);
    }
    *chip = *chip ? *chip : built_in;
    return ASHLAR_SUCCESS;
}
