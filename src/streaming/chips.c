#include "streaming/chips.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "api/errors.h"

static ashlar_status make_chip(const char *path, ashlar_chip **chip)
{
    struct description description;
    ashlar_status status = description_read(path, &description);
    if (status)
        return status;
    ashlar_chip *made = malloc(sizeof *made);
    if (!made || !contention_fit(&description, &made->contention)) {
        free(made);
        return fail(ASHLAR_ERROR_OUT_OF_MEMORY, "out of memory for a chip");
    }
    made->description = description;
    *chip = made;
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
