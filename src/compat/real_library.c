#include "compat/real_library.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <string.h>

#include "base/checks.h"
#include "base/pthread_cancel.h"
#include "base/stack.h"
#include "kernels_cpu/lapack_library.h"

typedef void xerbla_function(const char *name, const int *position, size_t name_length);

/* A reference, where dlsym would do, makes the linker export an executable's own xerbla_. */
extern xerbla_function xerbla_ __attribute__((weak, visibility("default")));

/* Pointers and lengths are passed alike, and the caller removes them, so one type serves all. */
typedef const void *word;
typedef void fortran_routine(word, word, word, word, word, word, word, word, word, word, word, word,
                             word, word, word);

static _Thread_local int depth;

static bool is_in_drop_in(const void *address)
{
    static const char here;
    Dl_info ours, theirs;
    return dladdr(&here, &ours) && dladdr(address, &theirs) && ours.dli_fbase == theirs.dli_fbase;
}

/* A preloaded or linked drop-in stands before the program's LAPACK, which RTLD_NEXT finds. Nothing
 * follows it if either was opened with RTLD_LOCAL, or if the program has no LAPACK: then it is the
 * library of the blas kernels. Their own calls stay in that one, which is held to one thread. */
static void *find(const char *symbol)
{
    void *found = ashlar_private_inside() ? NULL : dlsym(RTLD_NEXT, symbol);
    if (!found && ashlar_private_lapack()->handle)
        found = dlsym(ashlar_private_lapack()->handle, symbol);
    return found && !is_in_drop_in(found) ? found : NULL;
}

/* As the loader does for a library that a symbol has been bound to. */
static bool keep_loaded(const void *address)
{
    Dl_info info;
    return dladdr(address, &info) && dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
}

/* A search takes up to 0.1 ms, so its result is kept, by the address of the symbol's name. */
static void *find_once(const char *symbol)
{
    enum { SLOTS = 509 }; /* far more than a drop-in has symbols */
    static struct {
        _Atomic(const char *) symbol;
        _Atomic(void *) routine[2]; /* for the program, and for the blas kernels */
    } known[SLOTS];
    size_t slot = (uintptr_t)symbol % SLOTS;
    while (known[slot].symbol != symbol) {
        const char *holder = NULL;
        if (!known[slot].symbol)
            atomic_compare_exchange_strong(&known[slot].symbol, &holder, symbol);
        if (known[slot].symbol != symbol)
            slot = (slot + 1) % SLOTS;
    }
    _Atomic(void *) *kept = &known[slot].routine[ashlar_private_inside()];
    void *found = *kept;
    if (!found && (found = find(symbol)) && keep_loaded(found))
        *kept = found;
    return found;
}

struct real_call {
    fortran_routine *routine;
    word w[MOST_ARGUMENTS];
};

static void call_with_words(void *argument)
{
    const struct real_call *call = argument;
    const word *w = call->w;
    call->routine(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11], w[12],
                  w[13], w[14]);
}

static bool call_routine(void *routine, const void *const arguments[MOST_ARGUMENTS])
{
    if (!routine)
        return false;
    struct real_call call;
    *(void **)&call.routine = routine;
    memcpy(call.w, arguments, sizeof call.w);
    for (int i = MOST_ARGUMENTS - 1; !call.w[i]; i--)
        call.w[i] = (word)1; /* a letter's length */
    if (depth++ > 0) {       /* the outer call has seen to the stack and to pthread_cancel */
        call_with_words(&call);
    } else {
        DEFER_PTHREAD_CANCEL;
        ashlar_private_run_deep(call_with_words, &call);
    }
    depth--;
    return true;
}

bool real_call(const char *symbol, const void *const arguments[MOST_ARGUMENTS])
{
    return call_routine(find_once(symbol), arguments);
}

bool real_call_in(void *scope, const char *symbol, const void *const arguments[MOST_ARGUMENTS])
{
    void *found = scope == RTLD_DEFAULT ? dlsym(RTLD_NEXT, symbol) : NULL;
    if (!found && (found = dlsym(scope, symbol)) && is_in_drop_in(found))
        return false;
    return call_routine(found, arguments);
}

bool real_is_calling(void)
{
    return depth > 0 || ashlar_private_inside();
}

void real_xerbla(const char *symbol, int position)
{
    char name[] = "      ";
    for (int i = 0; symbol[i] != '_'; i++)
        name[i] = capital(symbol[i]);
    xerbla_function *handler = xerbla_;
    if (!handler)
        *(void **)&handler = find("xerbla_");
    if (handler)
        handler(name, &position, strlen(name));
}
