#include "base/stack.h"

#include <pthread.h>
#include <stdint.h>
#include <ucontext.h>

#include "base/memory.h"

struct spare {
    char stack[2 * DEEP_STACK_BYTES];
    ucontext_t caller, callee;
    void (*function)(void *argument);
    void *argument;
};

static struct thread_buffer spares = {.bytes = sizeof(struct spare)};

static _Thread_local struct {
    bool known;
    uintptr_t bottom;
    size_t bytes;
    struct spare *in_use;
} own;

static void find_own_stack(void)
{
    pthread_attr_t attributes;
    void *bottom;
    own.known = true;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return;
    pthread_attr_getstack(&attributes, &bottom, &own.bytes);
    pthread_attr_destroy(&attributes);
    own.bottom = (uintptr_t)bottom;
}

/* A stack that is not the thread's own, such as a coroutine's, is taken to be short. */
static bool has_room(size_t bytes)
{
    if (!own.known)
        find_own_stack();
    size_t left = (uintptr_t)__builtin_frame_address(0) - own.bottom;
    return own.in_use || (left >= bytes && left < own.bytes);
}

/* The margin is for the frames between this call and the deep work. */
bool stack_reserve(void)
{
    return has_room(2 * (size_t)DEEP_STACK_BYTES) || thread_buffer_get(&spares);
}

static void start_on_spare(void)
{
    own.in_use->function(own.in_use->argument);
}

static void run_on_spare(struct spare *spare)
{
    getcontext(&spare->callee);
    spare->callee.uc_stack = (stack_t){.ss_sp = spare->stack, .ss_size = sizeof spare->stack};
    spare->callee.uc_link = &spare->caller;
    makecontext(&spare->callee, start_on_spare, 0);
    own.in_use = spare;
    swapcontext(&spare->caller, &spare->callee);
    own.in_use = NULL;
}

void ashlar_private_run_deep(void (*function)(void *argument), void *argument)
{
    struct spare *spare = has_room(DEEP_STACK_BYTES) ? NULL : thread_buffer_get(&spares);
    if (!spare) {
        function(argument);
        return;
    }
    spare->function = function;
    spare->argument = argument;
    run_on_spare(spare);
}
