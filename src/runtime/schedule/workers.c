#include "runtime/schedule/workers.h"

#include <sched.h>
#include <stdlib.h>

#include "base/machine.h"
#include "base/memory.h"

/* In a parallel loop, a caller that leaves is back at once. A worker that took its core meanwhile
 * would be descheduled with a task in hand. So the core is kept for it this long. */
enum { KEPT_NS = 2000000 };

struct worker {
    struct thread thread;
    struct workers *workers;
    struct memory scratch;
    struct worker *next;
};

void workers_destroy(struct workers *workers)
{
    pthread_mutex_lock(&workers->lock);
    workers->stopping = true;
    bell_ring(&workers->hiring, workers->count);
    pthread_mutex_unlock(&workers->lock);
    while (workers->started) {
        struct worker *worker = workers->started;
        workers->started = worker->next;
        thread_join(&worker->thread);
        memory_free(&worker->scratch);
        free(worker);
    }
    pthread_mutex_destroy(&workers->lock);
}

bool workers_crowded(struct workers *workers, const struct job *job)
{
    return workers->active > job->threads;
}

enum spin workers_spin(struct workers *workers)
{
    return workers->active <= machine_known_cores() ? SPIN : NO_SPIN;
}

/* After a call, the program may want the core at once for threads of its own, such as its BLAS's.
 */
static enum spin idle_spin(const struct workers *workers)
{
    int cores = machine_known_cores();
    return workers->count < cores && workers->active < cores ? YIELDING_SPIN : NO_SPIN;
}

static bool keeps_a_core(const struct workers *workers)
{
    return now_ns() < workers->kept_until;
}

/* Of the jobs with room for one more thread, the one with the fewest. */
static struct job *neediest_job(struct workers *workers)
{
    struct job *best = NULL;
    int taken = workers->active + keeps_a_core(workers);
    for (struct job *job = workers->jobs; job; job = job->next)
        if (job->serving < job->wanted && taken < job->threads &&
            (!best || job->serving < best->serving))
            best = job;
    return best;
}

static void serve(struct worker *worker, struct job *job)
{
    struct workers *workers = worker->workers;
    job->serving++;
    workers->active++;
    pthread_mutex_unlock(&workers->lock);
    bool equipped = memory_reserve(&worker->scratch, job->scratch_bytes);
    fesetenv(&job->arithmetic);
    if (equipped)
        job->serve(job, worker->scratch.data);
    pthread_mutex_lock(&workers->lock);
    job->raised |= fetestexcept(FE_ALL_EXCEPT);
    if (!equipped)
        job->wanted--;
    workers->active--;
    if (--job->serving == 0)
        bell_ring(&workers->leaving, INT32_MAX);
}

static void work(void *argument)
{
    struct worker *worker = argument;
    struct workers *workers = worker->workers;
    bool just_served = false;
    pthread_mutex_lock(&workers->lock);
    while (!workers->stopping) {
        bool kept = keeps_a_core(workers);
        struct job *job = neediest_job(workers);
        if (job)
            serve(worker, job);
        else
            bell_wait(&workers->hiring, &workers->lock,
                      just_served && !kept ? idle_spin(workers) : NO_SPIN,
                      kept ? KEPT_NS : FOREVER);
        just_served = job != NULL;
    }
    pthread_mutex_unlock(&workers->lock);
}

static bool start_worker(struct workers *workers)
{
    struct worker *worker = malloc(sizeof *worker);
    if (!worker)
        return false;
    *worker = (struct worker){.workers = workers, .next = workers->started};
    if (!thread_start(&worker->thread, work, worker)) {
        free(worker);
        return false;
    }
    workers->started = worker;
    workers->count++;
    return true;
}

/* Linux, above all in a virtual machine, tends to wake a thread on its waker's CPU, and takes
 * milliseconds to move it. So workers keep off a lone caller's core, if they can spare it. */
static void make_room_for_caller(struct workers *workers, bool have_cores)
{
    int avoided = !workers->jobs && have_cores ? sched_getcpu() : ANY_CPU;
    for (struct worker *worker = workers->started; worker; worker = worker->next)
        machine_avoid(&worker->thread.placed, avoided);
}

void workers_open(struct workers *workers, struct job *job)
{
    workers->active++;
    job->wanted = job->serving = job->raised = 0;
    if (job->threads == 1)
        return;
    fegetenv(&job->arithmetic);
    bool have_cores = machine_cores_up_to(job->threads) == job->threads;
    pthread_mutex_lock(&workers->lock);
    while (workers->count < job->threads - 1 && start_worker(workers))
        continue;
    if (job->threads > workers->count + 1)
        job->threads = workers->count + 1;
    if (job->threads > 1) {
        make_room_for_caller(workers, have_cores);
        job->wanted = job->threads - 1;
        job->next = workers->jobs;
        workers->jobs = job;
        bell_ring(&workers->hiring, job->threads - workers->active);
    }
    pthread_mutex_unlock(&workers->lock);
}

void workers_withdraw(struct workers *workers, struct job *job)
{
    pthread_mutex_lock(&workers->lock);
    job->wanted = 0;
    pthread_mutex_unlock(&workers->lock);
}

void workers_close(struct workers *workers, struct job *job)
{
    pthread_mutex_lock(&workers->lock);
    for (struct job **link = &workers->jobs; *link; link = &(*link)->next) {
        if (*link == job) {
            *link = job->next;
            break;
        }
    }
    while (job->serving > 0)
        bell_wait(&workers->leaving, &workers->lock, workers_spin(workers), FOREVER);
    if (job->raised)
        fesetexcept(job->raised);
    workers->active--;
    if (neediest_job(workers))
        bell_ring(&workers->hiring, 1);
    if (workers->jobs)
        workers->kept_until = now_ns() + KEPT_NS;
    pthread_mutex_unlock(&workers->lock);
}
