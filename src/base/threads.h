/* How Ashlar's threads start and wait. */
#ifndef ASHLAR_BASE_THREADS_H
#define ASHLAR_BASE_THREADS_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/machine.h"
#include "base/process.h"

/* It stays where it is in memory until it has been joined. */
struct thread {
    struct placed_thread placed;
    void (*main)(void *argument);
    void *argument;
};

/* Starts a thread that may run on any of the job's CPUs and takes none of the program's signals. */
bool thread_start(struct thread *thread, void (*main)(void *argument), void *argument);
void thread_join(struct thread *thread);

/* The most that the program's thread-local data takes out of each thread's stack. */
size_t thread_local_bytes(void);

/* A mutex that spins briefly before it sleeps. */
#define BRIEF_LOCK ((pthread_mutex_t)PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP)

int64_t now_ns(void);

/* One turn of a busy wait, which starts with *since_ns = 0. Waking a sleeping core takes longer
 * than a small task, so this is true for the first 0.2 ms; after that the thread should sleep. One
 * that may have no core to itself soon offers it, since it may be waiting for the thread that is
 * next. */
bool spin_once(int64_t *since_ns, bool has_a_core);

/* A condition variable whose waiters can spin first. Every call is made with its mutex held. It
 * starts as zeros, and holds nothing that must be freed. */
struct bell {
    pthread_cond_t cond;
    unsigned rings;
    atomic_int passes; /* so that a ring for one spinner does not bring them all to the mutex */
    int spinning, sleeping;
};

enum { FOREVER = -1 };

/* What a waiter does before it sleeps. One that yields lets any other thread have its core. */
enum spin { NO_SPIN, SPIN, YIELDING_SPIN };

/* May return early, so the caller checks its condition again. */
void bell_wait(struct bell *bell, pthread_mutex_t *lock, enum spin spin, int64_t timeout_ns);

/* Wakes at least `count` waiters, if there are as many. */
void bell_ring(struct bell *bell, int count);

/* It stays where it is in memory until it has been awaited. */
struct errand {
    void (*run)(void *argument);
    void *argument;
    bool pending;
    struct errand *next;
};

/* A thread that runs errands in the order of their sending. It starts as zeros, but for
 * `has_a_core`, which lets it spin before it sleeps. */
struct runner {
    bool has_a_core, started, ending;
    struct thread thread;
    pthread_mutex_t lock;
    struct bell sent, done;
    struct errand *first, *last;
};

/* False if there is no thread to be had. It may have started already. */
bool runner_start(struct runner *runner);

/* Any thread may call these two, once it has started. */
void runner_send(struct runner *runner, struct errand *errand);
void runner_await(struct runner *runner, const struct errand *errand);

/* Finishes its errands first. Does nothing to one that has not started. */
void runner_end(struct runner *runner);

#endif
