/* What the core needs from around it. hosted.c supplies this on Linux and bare_metal.c with no
 * operating system, along with the making of scratchpads and the default one. The core's messages
 * go through `fail`, and use only the few formats that bare_metal.c knows. */
#ifndef ASHLAR_SCRATCHPAD_PRODUCTS_PLATFORM_H
#define ASHLAR_SCRATCHPAD_PRODUCTS_PLATFORM_H

#include "scratchpad/products/product.h"
#include "scratchpad/products/session.h"

/* A call whose arguments have been checked. */
struct level3_request {
    const char *name, *routine; /* with its precision's letter, if it has one, and without */
    enum precision precision;
    bool swapped; /* C is row-major, so the product is the transpose of the caller's */
    struct plain_product product;
    const ashlar_semiring *semiring;
    const void *constants;
};

/* Sets up a session, which has the scratchpad to itself, and passes it to `perform`. */
ashlar_status platform_call(ashlar_scratchpad *pad, const struct level3_request *request);

/* On the back end's threads if it has them, and otherwise on the platform's. */
void platform_parallel(const struct session *session, int64_t threads,
                       void (*body)(void *argument, int64_t i), void *argument);

/* The same, but a lone thread is the caller. */
static inline void run_on_threads(const struct session *session, int64_t threads,
                                  void (*body)(void *argument, int64_t i), void *argument)
{
    if (threads == 1)
        body(argument, 0);
    else
        platform_parallel(session, threads, body, argument);
}

/* For a thread that has found nothing to do. *wait is the platform's, and is 0 when a wait starts.
 */
void platform_pause(int64_t *wait);

/* The core's side. The first checks and copies the table, and calls its `init`. */
ashlar_status scratchpad_start(ashlar_scratchpad *pad, const ashlar_dma *dma, void *user,
                               int64_t bytes);
struct product product_of(const struct level3_request *request);
ashlar_status perform(struct session *session, const struct level3_request *request);

#endif
