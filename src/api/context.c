#include "api/context.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/errors.h"
#include "base/pthread_cancel.h"
#include "runtime/graph/resources.h"
#include "runtime/timing/trace.h"

ashlar_context default_context;
static atomic_bool default_is_made;

/* The next two are called with the process lock held. */

static ashlar_status open_trace(struct trace **trace)
{
    if (!*trace || trace_open(trace))
        return ASHLAR_SUCCESS;
    return fail(ASHLAR_ERROR_SETTING, "ASHLAR_TRACE is \"%.400s\", which cannot be written: %s",
                trace_pattern(*trace), strerror(errno));
}

static ashlar_status paths_from_environment(struct settings *settings)
{
    const char *profile = secure_getenv("ASHLAR_PROFILE"), *trace = secure_getenv("ASHLAR_TRACE");
    settings->profile = profile_make(profile ? profile : "");
    if (settings->profile && (!trace || !*trace || (settings->trace = trace_get(trace, true))))
        return ASHLAR_SUCCESS;
    profile_drop(settings->profile);
    return fail(ASHLAR_ERROR_OUT_OF_MEMORY, "out of memory for a context");
}

static void note_if_plain(ashlar_context *context)
{
    const struct settings *settings = &context->settings;
    const int64_t *options = settings->options.value;
    bool is_plain = settings_allow_direct(settings) && !settings->trace && !settings->has_stream &&
                    options[ASHLAR_OPTION_VERBOSE] != 1 && options[ASHLAR_OPTION_TIMING] != 1;
    context->plain_kernels = is_plain ? options_kernels(&settings->options) : 0;
}

static void unlock_context(ashlar_context *context)
{
    note_if_plain(context);
    process_unlock();
}

/* Holds the process lock on success. */
static ashlar_status lock_context(ashlar_context **context)
{
    process_lock();
    if (!*context)
        *context = &default_context;
    if (*context != &default_context || default_is_made)
        return ASHLAR_SUCCESS;
    ashlar_status status = options_from_environment(&default_context.settings.options, NULL);
    if (!status)
        status = paths_from_environment(&default_context.settings);
    default_is_made = !status;
    if (status)
        process_unlock();
    return status;
}

/* The same for a reader, who unlocks *lock. */
static ashlar_status read_context(ashlar_context **context, pthread_mutex_t **lock)
{
    if (!*context && !default_is_made) {
        ashlar_status status = lock_context(context);
        if (status)
            return status;
        unlock_context(*context);
    }
    *context = *context ? *context : &default_context;
    *lock = process_lock_to_read();
    return ASHLAR_SUCCESS;
}

ashlar_status ashlar_private_context_create(ashlar_context **context,
                                            void (*warn)(const char *message))
{
    DEFER_PTHREAD_CANCEL;
    if (!context)
        return fail(ASHLAR_ERROR_ARGUMENT, "context is NULL");
    *context = NULL;
    struct settings settings = {.is_drop_in = warn != NULL};
    ashlar_status status = options_from_environment(&settings.options, warn);
    if (status)
        return status;
    process_lock();
    status = paths_from_environment(&settings);
    if (!status && warn && open_trace(&settings.trace)) {
        warn(ashlar_last_error());
        trace_drop(settings.trace);
        settings.trace = NULL;
    }
    process_unlock();
    if (status)
        return status;
    *context = malloc(sizeof **context);
    if (!*context) {
        settings_drop(&settings);
        return fail(ASHLAR_ERROR_OUT_OF_MEMORY, "out of memory for a context");
    }
    **context = (ashlar_context){.settings = settings};
    note_if_plain(*context);
    return ASHLAR_SUCCESS;
}

ashlar_status ashlar_context_create(ashlar_context **context)
{
    return ashlar_private_context_create(context, NULL);
}

ashlar_status ashlar_context_release(ashlar_context *context)
{
    DEFER_PTHREAD_CANCEL;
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
    DEFER_PTHREAD_CANCEL;
    if (!context)
        return;
    ashlar_context_release(context);
    settings_drop(&context->settings);
    free(context);
}

ashlar_status ashlar_set_option(ashlar_context *context, ashlar_option option, int64_t value)
{
    ashlar_status status;
    if ((status = option_check_key(option)) || (status = option_check_value(option, value)) ||
        (status = lock_context(&context)))
        return status;
    context->settings.options.value[option] = value;
    unlock_context(context);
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
    pthread_mutex_t *lock;
    if ((status = option_check_key(option)) || (status = read_context(&context, &lock)))
        return status;
    struct options options = context->settings.options;
    pthread_mutex_unlock(lock);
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
    context->settings.progress = (struct progress){.callback = callback, .user = user};
    unlock_context(context);
    return ASHLAR_SUCCESS;
}

ashlar_status ashlar_set_profile(ashlar_context *context, const char *path)
{
    struct profile *profile = profile_make(path ? path : "");
    if (!profile)
        return fail(ASHLAR_ERROR_OUT_OF_MEMORY, "out of memory for a profile");
    ashlar_status status = lock_context(&context);
    if (!status) {
        struct profile *old = context->settings.profile;
        context->settings.profile = profile;
        profile = old;
        unlock_context(context);
    }
    profile_drop(profile);
    return status;
}

ashlar_status ashlar_profile_describe(ashlar_context *context, const char **description)
{
    DEFER_PTHREAD_CANCEL;
    static struct thread_buffer buffer = {.bytes = 2048};
    if (!description)
        return fail(ASHLAR_ERROR_ARGUMENT, "description is NULL");
    char *text = thread_buffer_get(&buffer);
    if (!text)
        return fail(ASHLAR_ERROR_OUT_OF_MEMORY, "out of memory for a description");
    int64_t gpus;
    ashlar_status status = ashlar_get_option(context, ASHLAR_OPTION_GPUS, &gpus);
    if (status)
        return status;
    struct profile *profile = context_profile(context);
    profile_describe(profile, plugin_gpus_among(gpus), text, buffer.bytes);
    profile_drop(profile);
    *description = text;
    return ASHLAR_SUCCESS;
}

ashlar_status ashlar_set_trace(ashlar_context *context, const char *path)
{
    DEFER_PTHREAD_CANCEL;
    ashlar_status status = lock_context(&context);
    if (status)
        return status;
    struct trace *trace = NULL;
    if (path && *path && !(trace = trace_get(path, false)))
        status = fail(ASHLAR_ERROR_OUT_OF_MEMORY, "out of memory for a trace");
    else
        status = open_trace(&trace);
    trace_drop(status ? trace : context->settings.trace);
    if (!status)
        context->settings.trace = trace;
    unlock_context(context);
    return status;
}

ashlar_status ashlar_set_stream(ashlar_context *context, void *stream)
{
    int64_t count;
    ashlar_status status;
    if ((status = ashlar_gpu_count(&count)) || (status = lock_context(&context)))
        return status;
    context->settings.has_stream = true;
    context->settings.stream = stream;
    unlock_context(context);
    return ASHLAR_SUCCESS;
}

void context_note_faults(ashlar_context *context, uint64_t gpus, const char *description)
{
    if (lock_context(&context))
        return;
    context->failed_gpus |= gpus;
    snprintf(context->fault, sizeof context->fault, "%s", description);
    unlock_context(context);
}

ashlar_status ashlar_context_faults(ashlar_context *context, int64_t *gpus,
                                    const char **description)
{
    static _Thread_local char text[FAULT_TEXT_BYTES];
    ashlar_status status = lock_context(&context);
    if (status)
        return status;
    if (gpus)
        *gpus = (int64_t)context->failed_gpus;
    if (description)
        *description = memcpy(text, context->fault, sizeof text);
    unlock_context(context);
    return ASHLAR_SUCCESS;
}

void ashlar_private_set_experiment(ashlar_context *context, struct experiment experiment)
{
    process_lock();
    context->settings.experiment = experiment;
    unlock_context(context);
}

/* Only a trace needs the whole lock. */
ashlar_status context_snapshot(ashlar_context *context, struct settings *settings)
{
    pthread_mutex_t *lock;
    ashlar_status status = read_context(&context, &lock);
    if (status)
        return status;
    *settings = context->settings;
    pthread_mutex_unlock(lock);
    settings->profile = NULL;
    if (!settings->trace)
        return ASHLAR_SUCCESS;
    process_lock();
    status = open_trace(&context->settings.trace);
    settings->trace = status ? NULL : context->settings.trace;
    if (settings->trace)
        trace_hold(settings->trace);
    process_unlock();
    return status;
}

void settings_drop(struct settings *settings)
{
    profile_drop(settings->profile);
    if (!settings->trace)
        return;
    process_lock();
    trace_drop(settings->trace);
    process_unlock();
}

struct profile *context_profile(ashlar_context *context)
{
    pthread_mutex_t *lock = process_lock_to_read();
    struct profile *profile = (context ? context : &default_context)->settings.profile;
    profile_hold(profile);
    pthread_mutex_unlock(lock);
    return profile;
}

struct resources *context_resources(ashlar_context *context)
{
    return resources_share(&(context ? context : &default_context)->resources);
}
