#include "api/drop_ins.h"

#include <pthread.h>

#include "api/context.h"

static ashlar_context *shared;
static struct options first_options;
static void (*_Atomic warning)(const char *message);

static void make_context(void)
{
    if (!ashlar_private_context_create(&shared, warning))
        first_options = shared->settings.options;
}

ashlar_context *ashlar_private_drop_in_context(void (*warn)(const char *message))
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    warning = warn;
    pthread_once(&once, make_context);
    return shared;
}

void ashlar_private_drop_in_limit(int threads)
{
    static _Atomic int limit;
    if (threads == limit)
        return;
    limit = threads;
    const ashlar_option option = ASHLAR_OPTION_NUM_THREADS;
    do { /* until no other thread has changed it meanwhile */
        threads = limit;
        bool binds = threads < options_threads(&first_options);
        ashlar_set_option(shared, option, binds ? threads : first_options.value[option]);
    } while (threads != limit);
}
