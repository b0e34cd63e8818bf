#include "compat/real_library.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "base/checks.h"
#include "base/process.h"
#include "base/pthread_cancel.h"
#include "base/stack.h"
#include "kernels_cpu/lapack_library.h"

typedef void xerbla_function(const char *name, const int64_t *position, size_t name_length);

/* A reference, where dlsym would do, makes the linker export an executable's own xerbla_. */
extern xerbla_function xerbla_ __attribute__((weak, visibility("default")));

/* Pointers and lengths are passed alike, and the caller removes them, so one type serves all. */
typedef const void *word;
typedef void fortran_routine(word, word, word, word, word, word, word, word, word, word, word, word,
                             word, word, word);

enum { LONGEST_SYMBOL = 40 };

static _Thread_local int depth;

/* The routine, unless a drop-in or a trampoline has it, either of which could call back. Its
 * library stays loaded, as one does that the loader has bound a symbol to. */
static void *if_real(void *routine)
{
    Dl_info info;
    void *library =
        routine && dladdr(routine, &info) ? dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    return library && !dlsym(library, "ashlar_private_inside") && !dlsym(library, "lbt_forward")
               ? routine
               : NULL;
}

/* In a loaded file, or in what that depends on. */
static void *find_from(const char *file, const char *symbol)
{
    void *scope = *file ? dlopen(file, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (!scope)
        return NULL;
    void *found = if_real(dlsym(scope, symbol));
    dlclose(scope);
    return found;
}

struct nth_file {
    int to_skip;
    char name[PATH_MAX];
};

static int take_nth_file(struct dl_phdr_info *object, size_t size, void *argument)
{
    (void)size;
    struct nth_file *file = argument;
    return file->to_skip-- == 0 && snprintf(file->name, PATH_MAX, "%s", object->dlpi_name) >= 0;
}

/* One file at a time, since dlopen may not be called during a scan. */
static void *find_anywhere(const char *symbol)
{
    struct nth_file file;
    for (int n = 0;; n++) {
        file.to_skip = n;
        ashlar_private_scan_objects(take_nth_file, &file);
        void *found = file.to_skip < 0 ? find_from(file.name, symbol) : NULL;
        if (found || file.to_skip >= 0)
            return found;
    }
}

static void *find_for_kernels(const char *symbol)
{
    void *library = ashlar_private_lapack()->handle;
    return library ? if_real(dlsym(library, symbol)) : NULL;
}

/* In the loader's order: what follows the drop-in in the global scope, then the caller's own scope.
 * A call through a pointer, as from Julia or ctypes, has neither. Then any library serves that is
 * sure to take the same integers. The blas kernels' calls stay in their library, which is held to
 * one thread. */
static void *find(const char *symbol, struct naming naming, const void *caller)
{
    if (ashlar_private_inside())
        return find_for_kernels(symbol);
    Dl_info callers;
    void *found = if_real(dlsym(RTLD_NEXT, symbol));
    if (!found && dladdr(caller, &callers))
        found = find_from(callers.dli_fname, symbol);
    if (found || naming.is_misfit)
        return found;
    if (!naming.is_renamed && !naming.is_wide)
        return find_for_kernels(symbol);
    char renamed[LONGEST_SYMBOL];
    snprintf(renamed, sizeof renamed, "%s%s", symbol, naming.is_renamed ? "" : "64_");
    return find_anywhere(renamed);
}

/* A search takes 0.1 ms or more, so it is kept. A slot is written once, its routine last. */
void *real_routine(const char *symbol, struct naming naming, const void *caller)
{
    enum { SLOTS = 1021, PROBES = 8 };
    static struct slot {
        atomic_bool is_taken;
        const void *symbol, *caller;
        _Atomic(void *) routine;
    } known[SLOTS + PROBES];
    const void *key = ashlar_private_inside() ? NULL : caller;
    struct slot *first = &known[((uintptr_t)symbol + (uintptr_t)key) % SLOTS], *slot;
    for (slot = first; slot < first + PROBES; slot++)
        if (slot->routine && slot->symbol == symbol && slot->caller == key)
            return slot->routine;
    void *found = find(symbol, naming, caller);
    for (slot = first; found && slot < first + PROBES; slot++) {
        if (!atomic_exchange(&slot->is_taken, true)) {
            slot->symbol = symbol;
            slot->caller = key;
            slot->routine = found;
            break;
        }
    }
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

void real_call(void *routine, const void *const *arguments, int count)
{
    struct real_call call;
    *(void **)&call.routine = routine;
    for (int i = 0; i < MOST_ARGUMENTS; i++)
        call.w[i] = i < count ? arguments[i] : (word)1; /* a letter's length */
    if (depth++ > 0) { /* the outer call has seen to the stack and to pthread_cancel */
        call_with_words(&call);
    } else {
        DEFER_PTHREAD_CANCEL;
        ashlar_private_run_deep(call_with_words, &call);
    }
    depth--;
}

bool real_is_calling(void)
{
    return depth > 0 || ashlar_private_inside();
}

/* On a little-endian CPU, a 64-bit position reads the same as a 32-bit one. */
void real_xerbla(const char *symbol, struct naming naming, const void *caller, int64_t position)
{
    int length;
    const char *routine = routine_in(symbol, &length);
    char name[] = "      ", own[LONGEST_SYMBOL];
    for (int i = 0; i < length; i++)
        name[i] = capital(routine[i]);
    snprintf(own, sizeof own, "%.*sxerbla%s", (int)(routine - symbol), symbol, routine + length);
    xerbla_function *handler = xerbla_;
    if (naming.is_renamed)
        *(void **)&handler = dlsym(RTLD_DEFAULT, own);
    if (!handler || lbt_forward)
        *(void **)&handler = find(own, naming, caller);
    if (handler)
        handler(name, &position, strlen(name));
}
