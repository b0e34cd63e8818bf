/* No call is a cancellation point: a thread that ended inside one would leave its locks held, and
 * workers on its stack. So every entry point that can wait, print or open a file defers a
 * pthread_cancel, which then acts at the program's next cancellation point. */
#ifndef ASHLAR_BASE_PTHREAD_CANCEL_H
#define ASHLAR_BASE_PTHREAD_CANCEL_H

#include <pthread.h>

/* Returns the state to restore. */
static inline int defer_pthread_cancel(void)
{
    int state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
    return state;
}

static inline void restore_pthread_cancel(const int *state)
{
    int deferred;
    pthread_setcancelstate(*state, &deferred);
}

/* Until the end of the block. */
#define DEFER_PTHREAD_CANCEL                                                          \
    __attribute__((cleanup(restore_pthread_cancel), unused)) const int cancel_state = \
        defer_pthread_cancel()

#endif
