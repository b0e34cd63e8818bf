#include "base/threads.h"

#include <sched.h>
#include <signal.h>
#include <time.h>

#include "base/pthread_cancel.h"

enum { SELFISH_NS = 10000, SPIN_NS = 200000, STACK_BYTES = 4 << 20, NS_PER_SECOND = 1000000000 };

static int add_thread_locals(struct dl_phdr_info *object, size_t size, void *bytes)
{
    (void)size;
    for (int i = 0; i < object->dlpi_phnum; i++)
        if (object->dlpi_phdr[i].p_type == PT_TLS)
            *(size_t *)bytes += object->dlpi_phdr[i].p_memsz + 4 * object->dlpi_phdr[i].p_align;
    return 0;
}

/* glibc rounds to the alignment up to four times. */
size_t thread_local_bytes(void)
{
    size_t bytes = 0;
    ashlar_private_scan_objects(add_thread_locals, &bytes);
    return bytes;
}

static void *run_thread(void *argument)
{
    struct thread *thread = argument;
    thread->main(thread->argument);
    machine_dismiss(&thread->placed);
    return NULL;
}

bool thread_start(struct thread *thread, void (*main)(void *argument), void *argument)
{
    *thread = (struct thread){.main = main, .argument = argument};
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    pthread_attr_setstacksize(&attributes, STACK_BYTES + thread_local_bytes());

    /* A thread inherits its creator's mask. Faults stay open, so that crash handlers still run. */
    sigset_t blocked, saved;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGFPE);
    sigdelset(&blocked, SIGILL);
    pthread_sigmask(SIG_SETMASK, &blocked, &saved);
    bool started = pthread_create(&thread->placed.id, &attributes, run_thread, thread) == 0;
    pthread_sigmask(SIG_SETMASK, &saved, NULL);
    pthread_attr_destroy(&attributes);

    if (started) {
        pthread_setname_np(thread->placed.id, "ashlar");
        machine_adopt(&thread->placed);
    }
    return started;
}

void thread_join(struct thread *thread)
{
    pthread_join(thread->placed.id, NULL);
}

int64_t now_ns(void)
{
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec * NS_PER_SECOND + t.tv_nsec;
}

static bool take_pass(struct bell *bell)
{
    int passes = atomic_load_explicit(&bell->passes, memory_order_relaxed);
    return passes > 0 && atomic_compare_exchange_weak(&bell->passes, &passes, passes - 1);
}

bool spin_once(int64_t *since_ns, bool has_a_core)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
    int64_t now = now_ns();
    *since_ns = *since_ns ? *since_ns : now;
    if (!has_a_core && now - *since_ns > SELFISH_NS)
        sched_yield();
    return now - *since_ns < SPIN_NS;
}

/* One that misses a pass still learns of the ring when its spin ends. */
static bool spin_until_rung(struct bell *bell, pthread_mutex_t *lock, bool has_a_core)
{
    unsigned before = bell->rings;
    bell->spinning++;
    pthread_mutex_unlock(lock);
    for (int64_t since_ns = 0; !take_pass(bell) && spin_once(&since_ns, has_a_core);)
        continue;
    pthread_mutex_lock(lock);
    bell->spinning--;
    if (bell->spinning == 0)
        bell->passes = 0;
    return bell->rings != before;
}

void bell_wait(struct bell *bell, pthread_mutex_t *lock, enum spin spin, int64_t timeout_ns)
{
    if (spin != NO_SPIN && spin_until_rung(bell, lock, spin == SPIN))
        return;
    bell->sleeping++;
    if (timeout_ns == FOREVER) {
        pthread_cond_wait(&bell->cond, lock);
    } else {
        int64_t end = now_ns() + timeout_ns;
        struct timespec deadline = {end / NS_PER_SECOND, end % NS_PER_SECOND};
        pthread_cond_clockwait(&bell->cond, lock, CLOCK_MONOTONIC, &deadline);
    }
    bell->sleeping--;
}

void bell_ring(struct bell *bell, int count)
{
    if (count > 0 && bell->spinning > 0) {
        bell->rings++;
        bell->passes = count < bell->spinning ? count : bell->spinning;
    }
    for (int i = 0; i < count - bell->spinning && i < bell->sleeping; i++)
        pthread_cond_signal(&bell->cond);
}

static void run_errands(void *argument)
{
    struct runner *runner = argument;
    pthread_mutex_lock(&runner->lock);
    while (runner->first || !runner->ending) {
        struct errand *errand = runner->first;
        if (!errand) {
            bell_wait(&runner->sent, &runner->lock, runner->has_a_core ? SPIN : NO_SPIN, FOREVER);
            continue;
        }
        runner->first = errand->next;
        pthread_mutex_unlock(&runner->lock);
        errand->run(errand->argument);
        pthread_mutex_lock(&runner->lock);
        errand->pending = false;
        bell_ring(&runner->done, INT32_MAX);
    }
    pthread_mutex_unlock(&runner->lock);
}

bool runner_start(struct runner *runner)
{
    if (runner->started)
        return true;
    *runner = (struct runner){.has_a_core = runner->has_a_core, .lock = BRIEF_LOCK};
    return runner->started = thread_start(&runner->thread, run_errands, runner);
}

void runner_send(struct runner *runner, struct errand *errand)
{
    errand->pending = true;
    errand->next = NULL;
    pthread_mutex_lock(&runner->lock);
    *(runner->first ? &runner->last->next : &runner->first) = errand;
    runner->last = errand;
    bell_ring(&runner->sent, 1);
    pthread_mutex_unlock(&runner->lock);
}

void runner_await(struct runner *runner, const struct errand *errand)
{
    DEFER_PTHREAD_CANCEL;
    pthread_mutex_lock(&runner->lock);
    while (errand->pending)
        bell_wait(&runner->done, &runner->lock, runner->has_a_core ? SPIN : NO_SPIN, FOREVER);
    pthread_mutex_unlock(&runner->lock);
}

void runner_end(struct runner *runner)
{
    DEFER_PTHREAD_CANCEL;
    if (!runner->started)
        return;
    pthread_mutex_lock(&runner->lock);
    runner->ending = true;
    bell_ring(&runner->sent, 1);
    pthread_mutex_unlock(&runner->lock);
    thread_join(&runner->thread);
    runner->started = false;
}
