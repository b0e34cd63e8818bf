#include "api/context.h"

#include <stdlib.h>

#include "api/errors.h"
#include "runtime/engine.h"
#include "runtime/resources.h"

/* The process lock guards every field. */
struct ashlar_context {
    struct options options;
    struct progress progress;
    struct resources *resources; /* NULL until a call needs them */
};

static ashlar_context default_context;
static bool default_is_made;

/* Holds the process lock on success. */
static ashlar_status lock_context(ashlar_context **context)
{
    process_lock();
    if (*context)
        return ASHLAR_SUCCESS;
    *context = &default_context;
    if (!default_is_made)
        default_is_made = !options_from_environment(&default_context.options, NULL);
    if (default_is_made)
        return ASHLAR_SUCCESS;
    process_unlock();
    return ASHLAR_ERROR_SETTING;
}

ashlar_status ashlar_private_context_create(ashlar_context **context,
                                            void (*warn)(const char *message))
{
    if (!context)
        return fail(ASHLAR_ERROR_ARGUMENT, "context is NULL");
    *context = NULL;
    struct options options;
    ashlar_status status = options_from_environment(&options, warn);
    if (status)
        return status;
    *context = malloc(sizeof **context);
    if (!*context)
        return fail(ASHLAR_ERROR_OUT_OF_MEMORY, "out of memory for a context");
    **context = (ashlar_context){.options = options};
    return ASHLAR_SUCCESS;
}

ashlar_status ashlar_context_create(ashlar_context **context)
{
    return ashlar_private_context_create(context, NULL);
}

ashlar_status ashlar_context_release(ashlar_context *context)
{
    if (!context)
        context = &default_context;
    process_lock();
    struct resources *resources = context->resources;
    context->resources = NULL;
    process_unlock();
    resources_drop(resources);
    return ASHLAR_SUCCESS;
}

void ashlar_context_destroy(ashlar_context *context)
{
    if (context)
        ashlar_context_release(context);
    free(context);
}

ashlar_status ashlar_set_option(ashlar_context *context, ashlar_option option, int64_t value)
{
    ashlar_status status;
    if ((status = option_check_key(option)) || (status = option_check_value(option, value)) ||
        (status = lock_context(&context)))
        return status;
    context->options.value[option] = value;
    process_unlock();
    return ASHLAR_SUCCESS;
}

ashlar_status ashlar_set_option_text(ashlar_context *context, ashlar_option option,
                                     const char *text)
{
    ashlar_status status;
    int64_t value;
    if (!text)
        return fail(ASHLAR_ERROR_ARGUMENT, "text is NULL");
    if ((status = option_check_key(option)) || (status = option_parse(option, text, &value)))
        return status;
    return ashlar_set_option(context, option, value);
}

ashlar_status ashlar_get_option(ashlar_context *context, ashlar_option option, int64_t *value)
{
    ashlar_status status;
    if (!value)
        return fail(ASHLAR_ERROR_ARGUMENT, "value is NULL");
    if ((status = option_check_key(option)) || (status = lock_context(&context)))
        return status;
    struct options options = context->options;
    process_unlock();
    *value = options.value[option];
    if (option == ASHLAR_OPTION_NUM_THREADS)
        *value = options_threads(&options);
    if (option == ASHLAR_OPTION_KERNELS)
        *value = options_kernels(&options);
    return ASHLAR_SUCCESS;
}

ashlar_status ashlar_set_progress(ashlar_context *context, ashlar_progress_callback callback,
                                  void *user)
{
    ashlar_status status = lock_context(&context);
    if (status)
        return status;
    context->progress = (struct progress){.callback = callback, .user = user};
    process_unlock();
    return ASHLAR_SUCCESS;
}

ashlar_status context_snapshot(ashlar_context *context, struct options *options,
                               struct progress *progress)
{
    ashlar_status status = lock_context(&context);
    if (status)
        return status;
    *options = context->options;
    *progress = context->progress;
    process_unlock();
    return ASHLAR_SUCCESS;
}

struct resources *context_resources(ashlar_context *context)
{
    process_lock();
    struct resources *resources =
        resources_share(&(context ? context : &default_context)->resources);
    process_unlock();
    return resources;
}
