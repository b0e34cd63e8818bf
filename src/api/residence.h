/* Where a call's arrays are: in pageable, pinned or device memory. */
#ifndef ASHLAR_API_RESIDENCE_H
#define ASHLAR_API_RESIDENCE_H

#include "runtime/memory.h"
#include "runtime/task.h"

enum { CALL_ARRAYS = 3 };

/* All zeros is a call with every array on the host. */
struct residence {
    int device;
    int count;
    struct device_array {
        struct view array;
        struct memory mirror; /* a copy of it, or of its diagonal, on the host */
    } arrays[CALL_ARRAYS];
};

struct call;

/* If the context has a stream: waits for it, and notes an array that is on a device. */
void residence_check(struct call *call, const char *name, struct view array);

/* The view starts where an array that was checked does. */
bool is_on_device(const struct call *call, struct view v);

/* For a graph with GPUs. Fails the call on device memory for which no stream was named. */
enum array_kind residence_kind(struct call *call, struct view v);

/* The array for a pass on the host: itself, or else a mirror that lasts as long as the call. The
 * result is empty once the call has failed. */
struct view on_host(struct call *call, struct view array);

/* The same for the diagonal of an array, as a row, to be read. */
struct view diagonal_on_host(struct call *call, struct view array);

/* If this is a mirror, and the call's status says that it holds results, copies them back. */
void write_back(struct call *call, struct view host);

void residence_end(struct call *call);

#endif
