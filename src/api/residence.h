/* Where a call's arrays are: in pageable, pinned or device memory. */
#ifndef ASHLAR_API_RESIDENCE_H
#define ASHLAR_API_RESIDENCE_H

#include "runtime/device/gpu.h"
#include "runtime/task.h"

enum { CALL_ARRAYS = 3 };

/* All zeros is a call with every array on the host. */
struct residence {
    bool may_be_cuda; /* the process has loaded CUDA */
    bool fixed;       /* by an array in device memory; managed ones go anywhere */
    int device, count;
    struct gpu *held; /* for passes, and for the call's own device arrays; may be NULL */
    struct device_array {
        struct view array;
        struct memory mirror; /* a copy of it, or of its diagonal, on the host */
    } arrays[CALL_ARRAYS];
};

struct call;

void residence_begin(struct call *call);

/* Waits for the work that may be writing the array, and notes one that is on a device. */
void residence_check(struct call *call, const char *name, struct view array);

/* The view lies in an array that was checked, or in the held arena, or else in host memory. */
bool is_on_device(const struct call *call, struct view v);

/* Sets `held` to a state with an arena of this size, on the arrays' GPU if there is one. False if
 * that GPU may not be used, cannot make passes, has no room or has failed; the call goes on. */
bool residence_hold(struct call *call, int device, int64_t bytes);
void residence_let_go(struct call *call);

/* Fails the call, with a cause from a GPU. */
void fail_on_device(struct call *call, int device, const char *cause);

/* For a graph with GPUs. */
enum array_kind residence_kind(struct call *call, struct view v);

/* Between full views that lie alike, one in host memory and one on the GPU. */
void residence_copy(struct call *call, struct view from, struct view to, bool up);

/* The array for a pass on the host: itself, or else a mirror that lasts as long as the call. The
 * result is empty once the call has failed. */
struct view on_host(struct call *call, struct view array);

/* The same for the diagonal of an array, as a row, to be read. */
struct view diagonal_on_host(struct call *call, struct view array);

/* If this is a mirror, and the call's status says that it holds results, copies them back. */
void write_back(struct call *call, struct view host);

void residence_end(struct call *call);

#endif
