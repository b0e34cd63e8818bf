#include "api/drop_ins.h"

#include <pthread.h>

#include "api/context.h"

static ashlar_context *shared;
static void (*_Atomic warning)(const char *message);

static void make_context(void)
{
    ashlar_private_context_create(&shared, warning);
}

ashlar_context *ashlar_private_drop_in_context(void (*warn)(const char *message))
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    warning = warn;
    pthread_once(&once, make_context);
    return shared;
}
