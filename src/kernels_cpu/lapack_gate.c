#include "kernels_cpu/lapack_gate.h"

#include <stdlib.h>

#include "base/pthread_cancel.h"
#include "base/threads.h"
#include "kernels_cpu/openblas.h"

/* An exit that takes longer than this may be waiting for a thread that is kept out. */
enum { EXIT_NS = 2000000000 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct bell changed = {.cond = PTHREAD_COND_INITIALIZER};
static int users, saved_threads;
static int seats;   /* the buffers that OpenBLAS is known to have */
static int closers; /* the threads that are waiting for the users to leave */
static int loaders;
static bool exiting;
static int64_t exit_overdue_ns;
static _Thread_local bool is_user, is_exiting;

/* The lock is held, except while it waits. */
static void await_no_other_user(void)
{
    closers++;
    while (users > is_user)
        bell_wait(&changed, &lock, NO_SPIN, FOREVER);
    closers--;
    bell_ring(&changed, INT32_MAX);
}

/* It is a destructor too, for an exit that was past its handlers when the loading began. The loader
 * may be waiting for the thread that exits, so that wait has a limit. */
__attribute__((destructor)) static void close_for_exit(void)
{
    DEFER_PTHREAD_CANCEL;
    pthread_mutex_lock(&lock);
    for (int64_t end = now_ns() + EXIT_NS; loaders > 0 && now_ns() < end;)
        bell_wait(&changed, &lock, NO_SPIN, EXIT_NS);
    await_no_other_user();
    exiting = is_exiting = true;
    exit_overdue_ns = now_ns() + EXIT_NS;
    pthread_mutex_unlock(&lock);
}

/* A later exit handler has made a call, or may be joining a caller. One that is registered now runs
 * as soon as that handler returns. */
static void open_for_exit_handler(void)
{
    exiting = false;
    atexit(close_for_exit);
    bell_ring(&changed, INT32_MAX);
}

static void await_exit(void)
{
    int64_t left_ns = exit_overdue_ns - now_ns();
    if (is_exiting || left_ns <= 0)
        open_for_exit_handler();
    else
        bell_wait(&changed, &lock, NO_SPIN, left_ns);
}

/* The second handler runs before any that the library has registered. The lock is taken outside the
 * set-up, since a fork holds it while it waits for that. */
void lapack_gate_load(struct once *loading)
{
    DEFER_PTHREAD_CANCEL;
    atexit(close_for_exit);
    pthread_mutex_lock(&lock);
    while (exiting)
        await_exit();
    loaders++;
    pthread_mutex_unlock(&lock);
    process_once(loading);
    atexit(close_for_exit);
    pthread_mutex_lock(&lock);
    loaders--;
    bell_ring(&changed, INT32_MAX);
    pthread_mutex_unlock(&lock);
}

/* Returns whether to look for a seat again. An exit may close the gate while this waits. */
static bool add_seat(void)
{
    if (!openblas_has_room_for_a_buffer())
        return false;
    await_no_other_user();
    if (exiting)
        return true;
    bool added = openblas_keep_buffers(seats + 1);
    seats += added;
    return added;
}

/* For a seat that is free, or else for any. False if there is none, and none can be added. */
static bool await_seat(bool is_free)
{
    for (;;) {
        if (exiting)
            await_exit();
        else if (closers == 0 && (seats > (is_free ? users : 0) || !openblas_takes_buffers()))
            return true;
        else if (closers == 0 && add_seat())
            continue;
        else if (closers > 0 || users > 0)
            bell_wait(&changed, &lock, NO_SPIN, FOREVER);
        else
            return seats > 0;
    }
}

bool lapack_gate_prepare(void)
{
    DEFER_PTHREAD_CANCEL;
    pthread_mutex_lock(&lock);
    bool ready = await_seat(false);
    pthread_mutex_unlock(&lock);
    return ready;
}

/* The count is set in every thread, since the OpenMP build keeps one for each. */
void lapack_gate_enter(void)
{
    pthread_mutex_lock(&lock);
    await_seat(true);
    int threads = openblas_swap_threads(1);
    if (users++ == 0)
        saved_threads = threads;
    is_user = true;
    pthread_mutex_unlock(&lock);
}

void lapack_gate_leave(void)
{
    pthread_mutex_lock(&lock);
    is_user = false;
    if (--users == 0)
        openblas_swap_threads(saved_threads);
    bell_ring(&changed, INT32_MAX);
    pthread_mutex_unlock(&lock);
}

static void prepare_fork(void)
{
    DEFER_PTHREAD_CANCEL;
    pthread_mutex_lock(&lock);
    await_no_other_user();
}

static void resume_parent(void)
{
    pthread_mutex_unlock(&lock);
}

static void begin_child(void)
{
    changed = (struct bell){0};
    closers = loaders = 0;
    exiting = is_exiting;
    pthread_mutex_unlock(&lock);
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(prepare_fork, resume_parent, begin_child);
}
