#include "scratchpad/own_default.h"

#include "base/process.h"
#include "base/threads.h"

_Atomic(ashlar_scratchpad *) own_default;
_Thread_local int calls_worked_for;
int ashlar_known_direct;

static void set_known_direct(bool known)
{
    __atomic_store_n(&ashlar_known_direct, known, __ATOMIC_SEQ_CST);
}

/* Its engine and its callers stayed with the parent. */
static void forget_in_child(void)
{
    struct hosted_scratchpad *hosted = (void *)atomic_exchange(&own_default, NULL);
    set_known_direct(false);
    if (hosted)
        hosted->turn = BRIEF_LOCK;
}

/* Under the process lock. Calls on a former default may have stayed with the parent too. */
static void count_only_this_process(struct hosted_scratchpad *hosted)
{
    if (hosted && hosted->generation != process_generation()) {
        hosted->generation = process_generation();
        hosted->users = 0;
    }
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_in_child);
}

/* The lock waits for those who have read the old default and not yet counted themselves. */
void ashlar_scratchpad_set_default(ashlar_scratchpad *pad)
{
    process_lock();
    count_only_this_process((struct hosted_scratchpad *)pad);
    own_default = pad;
    set_known_direct(false);
    process_unlock();
}

void note_built_in_is_direct(void)
{
    if (__atomic_load_n(&ashlar_known_direct, __ATOMIC_RELAXED))
        return;
    pthread_mutex_t *lock = process_lock_to_read();
    set_known_direct(!own_default);
    pthread_mutex_unlock(lock);
}

ashlar_scratchpad *ashlar_scratchpad_default(void)
{
    ashlar_scratchpad *pad = own_default;
    return pad && !calls_worked_for ? pad : NULL;
}

ashlar_scratchpad *own_default_take(void)
{
    if (!own_default)
        return NULL;
    pthread_mutex_t *lock = process_lock_to_read();
    ashlar_scratchpad *pad = ashlar_scratchpad_default();
    if (pad)
        ((struct hosted_scratchpad *)pad)->users++;
    pthread_mutex_unlock(lock);
    return pad;
}

void own_default_return(ashlar_scratchpad *pad)
{
    ((struct hosted_scratchpad *)pad)->users--;
}

void own_default_withdraw(ashlar_scratchpad *pad)
{
    struct hosted_scratchpad *hosted = (struct hosted_scratchpad *)pad;
    process_lock();
    count_only_this_process(hosted);
    if (own_default == pad)
        own_default = NULL;
    process_unlock();
    for (int64_t wait = 0; hosted->users > 0;)
        platform_pause(&wait);
}
