/* A module whose constructor waits for another thread's call, as an OpenMP loop in a static
 * initializer would. The loader's lock is held all the while. */
#include <ashlar/ashlar.h>
#include <pthread.h>

__attribute__((visibility("default"))) double eager_root = 9;

static void *factor(void *element)
{
    ashlar_dpotrf(NULL, ASHLAR_COL_MAJOR, 'L', 1, element, 1, NULL);
    return NULL;
}

__attribute__((constructor)) static void factor_on_another_thread(void)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, factor, &eager_root) == 0)
        pthread_join(thread, NULL);
}
