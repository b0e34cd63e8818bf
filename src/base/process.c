#include "base/process.h"

#include <time.h>

#include "base/pthread_cancel.h"
#include "base/stack.h"

/* A set-up may itself be waiting for the thread that forks: for the loader's lock, or before glibc
 * 2.36 for the list of fork handlers. So a fork waits for it only this long. */
enum { NAP_NS = 1000000, MOST_NAPS = 5000 };

/* A reader takes its own stripe of the lock, and a writer takes them all. */
enum { STRIPES = 32 };

static struct {
    _Alignas(128) pthread_mutex_t mutex; /* all zeros is Linux's initializer */
} stripes[STRIPES];
static _Thread_local pthread_mutex_t *own_stripe;

static unsigned generation;
static atomic_int set_ups;
static _Thread_local int own_set_ups;

void process_lock(void)
{
    for (int i = 0; i < STRIPES; i++)
        pthread_mutex_lock(&stripes[i].mutex);
}

void process_unlock(void)
{
    for (int i = 0; i < STRIPES; i++)
        pthread_mutex_unlock(&stripes[i].mutex);
}

pthread_mutex_t *process_lock_to_read(void)
{
    static atomic_uint readers;
    if (!own_stripe)
        own_stripe = &stripes[readers++ % STRIPES].mutex;
    pthread_mutex_lock(own_stripe);
    return own_stripe;
}

unsigned process_generation(void)
{
    return generation;
}

void process_set_up(void (*function)(void *argument), void *argument)
{
    DEFER_PTHREAD_CANCEL;
    process_lock();
    set_ups++;
    process_unlock();
    own_set_ups++;
    ashlar_private_run_deep(function, argument);
    own_set_ups--;
    set_ups--;
}

static void run_once(void *argument)
{
    struct once *once = argument;
    pthread_once(&once->control, once->function);
    once->done = true;
}

void process_once(struct once *once)
{
    if (!once->done)
        process_set_up(run_once, once);
}

void ashlar_private_scan_objects(int (*visit)(struct dl_phdr_info *object, size_t size,
                                              void *argument),
                                 void *argument)
{
    pthread_mutex_t *lock = process_lock_to_read();
    dl_iterate_phdr(visit, argument);
    pthread_mutex_unlock(lock);
}

/* A set-up that forks waits for none, since the others may be waiting for it. */
static void prepare_fork(void)
{
    DEFER_PTHREAD_CANCEL;
    process_lock();
    for (int naps = 0; set_ups > 0 && own_set_ups == 0 && naps < MOST_NAPS; naps++) {
        process_unlock();
        nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
        process_lock();
    }
}

static void begin_child(void)
{
    generation++;
    set_ups = own_set_ups;
    process_unlock();
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(prepare_fork, process_unlock, begin_child);
}
