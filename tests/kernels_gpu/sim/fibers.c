/* A fiber outlasts its calls, and changes stacks by the compiler's own jumps. swapcontext's system
 * calls would take most of the simulator's time. */
#include "kernels_gpu/sim/fibers.h"

#include <stddef.h>
#include <ucontext.h>

enum { STACK_BYTES = 64 << 10, PLACE_WORDS = 5 };

static struct fiber {
    void *place[PLACE_WORDS];
    void (*entry)(void); /* NULL until its first call */
    bool is_aside;
    _Alignas(64) char stack[STACK_BYTES];
} fibers[FIBERS], *running;

static void *caller[PLACE_WORDS];

/* The two jumps may not be in one function. */
__attribute__((noinline)) static void go_to(void **place)
{
    __builtin_longjmp(place, 1);
}

__attribute__((noinline)) static void leave(void **here, void (*go)(void **), void **there)
{
    if (__builtin_setjmp(here))
        return;
    go(there);
    __builtin_trap(); /* a tail call would give up this frame, which holds the saved registers */
}

static void serve(void)
{
    for (;;) {
        running->entry();
        leave(running->place, go_to, caller);
    }
}

static void start(void **no_place)
{
    (void)no_place;
    ucontext_t context;
    getcontext(&context);
    context.uc_stack = (stack_t){.ss_sp = running->stack, .ss_size = STACK_BYTES};
    context.uc_link = NULL;
    makecontext(&context, serve, 0);
    setcontext(&context);
}

bool fiber_run(unsigned index, void (*entry)(void))
{
    running = &fibers[index];
    bool has_started = running->entry;
    running->entry = entry;
    running->is_aside = false;
    leave(caller, has_started ? go_to : start, running->place);
    running = NULL;
    return fibers[index].is_aside;
}

bool fiber_is_aside(unsigned index)
{
    return fibers[index].is_aside;
}

bool fiber_yield(void)
{
    if (!running)
        return false;
    running->is_aside = true;
    leave(running->place, go_to, caller);
    return true;
}
