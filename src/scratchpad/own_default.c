#include "scratchpad/own_default.h"

#include "base/process.h"
#include "base/threads.h"

_Atomic(ashlar_scratchpad *) own_default;
_Thread_local const struct held_turn *held_turns;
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
    if (hosted) {
        hosted->turn = BRIEF_LOCK;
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
    for (const struct held_turn *held = pad ? held_turns : NULL; held; held = held->outer)
        if (held->pad == pad)
            return NULL;
    return pad;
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
    process_lock();
    if (own_default == pad)
        own_default = NULL;
    process_unlock();
    for (int64_t wait = 0; ((struct hosted_scratchpad *)pad)->users > 0;)
        platform_pause(&wait);
}
