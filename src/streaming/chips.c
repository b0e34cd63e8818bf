#include "streaming/chips.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "api/errors.h"
#include "runtime/pthread_cancel.h"
#include "runtime/stack.h"

struct fitting {
    ashlar_chip *chip;
    bool fitted;
};

static void fit(void *argument)
{
    struct fitting *fitting = argument;
    fitting->fitted = contention_fit(&fitting->chip->description, &fitting->chip->contention);
}

static ashlar_status make_chip(const char *path, ashlar_chip **chip)
{
    DEFER_PTHREAD_CANCEL;
    struct description description;
    ashlar_status status = description_read(path, &description);
    if (status)
        return status;
    struct fitting fitting = {.chip = stack_reserve() ? malloc(sizeof **chip) : NULL};
    if (fitting.chip) {
        fitting.chip->description = description;
        ashlar_private_run_deep(fit, &fitting);
    }
    if (!fitting.fitted) {
        free(fitting.chip);
        return fail(ASHLAR_ERROR_OUT_OF_MEMORY, "out of memory for a chip");
    }
    *chip = fitting.chip;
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
