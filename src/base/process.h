/* What the whole process shares, and how that survives a fork. */
#ifndef ASHLAR_BASE_PROCESS_H
#define ASHLAR_BASE_PROCESS_H

#include <link.h>
#include <pthread.h>
#include <stdatomic.h>

/* Guards the little that contexts share. It is held only briefly, and is free in a forked child. */
void process_lock(void);
void process_unlock(void);

/* Keeps out forks and the holder of the process lock, but not other readers, who share no memory
 * through it. The caller unlocks the mutex that it returns. */
pthread_mutex_t *process_lock_to_read(void);

/* Changes in a forked child, where the parent's threads are gone and their locks may be held. */
unsigned process_generation(void);

/* For work that loads or starts another library, whose state a fork would leave half made. A fork
 * waits for it, pthread_cancel is deferred, and it may be deep. The process lock is not held. */
void process_set_up(void (*function)(void *argument), void *argument);

/* All zeros but for the function. */
struct once {
    void (*function)(void);
    pthread_once_t control;
    atomic_bool done;
};

/* pthread_once, as such a set-up. */
void process_once(struct once *once);

/* dl_iterate_phdr as a reader, so that no fork finds the loader's list locked. It is
 * exported for the drop-ins, under the version ASHLAR_PRIVATE. */
__attribute__((visibility("default"))) void
ashlar_private_scan_objects(int (*visit)(struct dl_phdr_info *object, size_t size, void *argument),
                            void *argument);

#endif
