/* The core's surroundings where there is no operating system, C library or heap. It is no part of
 * the Linux build. Threads come only from a back end's `parallel`. */
#include "scratchpad/bare_metal.h"

#include <stdarg.h>
#include <stdatomic.h>

#include "base/errors.h"

enum { MOST_SCRATCHPADS = 4, MESSAGE_BYTES = 200 };

static struct slot {
    ashlar_scratchpad pad;
    atomic_bool taken, busy;
    atomic_int users; /* calls that have it as the default */
} slots[MOST_SCRATCHPADS];

static _Atomic(ashlar_scratchpad *) own_default;
int ashlar_known_direct;

/* There is one for all threads. */
static char message[MESSAGE_BYTES];

static int append(int length, char letter)
{
    if (length == MESSAGE_BYTES - 1)
        return length;
    message[length] = letter;
    return length + 1;
}

static int append_number(int length, unsigned long long number)
{
    return append(number >= 10 ? append_number(length, number / 10) : length,
                  (char)('0' + number % 10));
}

static int append_text(int length, const char *text, int most)
{
    for (; *text && most > 0; most--)
        length = append(length, *text++);
    return length;
}

/* It knows %c, %s, %.*s, %d and %lld, and shows %g as a question mark. */
ashlar_status fail(ashlar_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = 0;
    for (const char *f = format; *f; f++) {
        if (*f != '%') {
            length = append(length, *f);
        } else if (*++f == 'c') {
            length = append(length, (char)va_arg(arguments, int));
        } else if (*f == 'g') {
            (void)va_arg(arguments, double);
            length = append(length, '?');
        } else if (*f == 's' || *f == '.') {
            int most = *f == 's' ? MESSAGE_BYTES : va_arg(arguments, int);
            length = append_text(length, va_arg(arguments, const char *), most);
            f += *f == 's' ? 0 : 2;
        } else {
            long long number = *f == 'd' ? va_arg(arguments, int) : va_arg(arguments, long long);
            length = number < 0 ? append_number(append(length, '-'), -(unsigned long long)number)
                                : append_number(length, number);
            f += *f == 'd' ? 0 : 2;
        }
    }
    va_end(arguments);
    message[length] = '\0';
    return status;
}

const char *ashlar_last_error(void)
{
    return message;
}

ashlar_status ashlar_scratchpad_create(ashlar_context *context, const ashlar_dma *dma, void *user,
                                       int64_t bytes, ashlar_scratchpad **pad)
{
    (void)context;
    if (!pad || !dma)
        return fail(ASHLAR_ERROR_ARGUMENT, "%s is NULL", pad ? "dma" : "pad");
    *pad = NULL;
    for (struct slot *slot = slots; slot < slots + MOST_SCRATCHPADS; slot++) {
        if (atomic_exchange(&slot->taken, true))
            continue;
        ashlar_status status = scratchpad_start(&slot->pad, dma, user, bytes);
        slot->taken = !status;
        *pad = status ? NULL : &slot->pad;
        return status;
    }
    return fail(ASHLAR_ERROR_OUT_OF_MEMORY, "all %lld scratchpad handles are in use",
                (long long)MOST_SCRATCHPADS);
}

void ashlar_scratchpad_destroy(ashlar_scratchpad *pad)
{
    if (!pad)
        return;
    struct slot *slot = (struct slot *)pad;
    atomic_compare_exchange_strong(&own_default, &(ashlar_scratchpad *){pad}, NULL);
    while (slot->users > 0)
        continue;
    pad->dma.finalize(pad->state);
    slot->taken = false;
}

void ashlar_scratchpad_set_default(ashlar_scratchpad *pad)
{
    own_default = pad;
}

ashlar_scratchpad *ashlar_scratchpad_default(void)
{
    return own_default;
}

int ashlar_scratchpad_is_direct(ashlar_scratchpad *pad)
{
    (void)pad;
    return 0;
}

static ashlar_status call_in_turn(ashlar_scratchpad *pad, bare_metal_work *work,
                                  const void *argument)
{
    struct slot *slot = (struct slot *)pad;
    while (atomic_exchange(&slot->busy, true))
        continue;
    ashlar_status status = work(&(struct session){.pad = pad, .threads = 1}, argument);
    slot->busy = false;
    return status;
}

/* A slot outlasts its scratchpad, so a caller can count itself in before it knows that it may. */
ashlar_status bare_metal_call(ashlar_scratchpad *pad, const char *routine, bare_metal_work *work,
                              const void *argument)
{
    if (pad)
        return call_in_turn(pad, work, argument);
    while ((pad = own_default)) {
        struct slot *slot = (struct slot *)pad;
        slot->users++;
        bool stands = pad == own_default;
        ashlar_status status = stands ? call_in_turn(pad, work, argument) : ASHLAR_SUCCESS;
        slot->users--;
        if (stands)
            return status;
    }
    return fail(ASHLAR_ERROR_ARGUMENT, "%s: pad is NULL, and no default has been set", routine);
}

static ashlar_status perform_request(struct session *session, const void *argument)
{
    const struct level3_request *request = argument;
    session->kernels = portable_block_kernels(request->precision);
    return perform(session, request);
}

ashlar_status platform_call(ashlar_scratchpad *pad, const struct level3_request *request)
{
    return bare_metal_call(pad, request->name, perform_request, request);
}

void platform_parallel(const struct session *session, int64_t threads,
                       void (*body)(void *argument, int64_t i), void *argument)
{
    const ashlar_scratchpad *pad = session->pad;
    if (pad->dma.parallel)
        pad->dma.parallel(pad->state, threads, body, argument);
    else
        for (int64_t i = 0; i < threads; i++)
            body(argument, i);
}

void platform_pause(int64_t *wait)
{
    (void)wait;
}
