/* What a GPU plug-in gives the runtime. A plug-in exports one symbol, DEVICE_DRIVER_SYMBOL, which
 * is a `const struct device_driver`. */
#ifndef ASHLAR_BASE_PRIMITIVES_DEVICE_DRIVER_H
#define ASHLAR_BASE_PRIMITIVES_DEVICE_DRIVER_H

#include "base/primitives/executor.h"

#define DEVICE_DRIVER_SYMBOL "ashlar_device_driver"

enum {
    DEVICE_DRIVER_ABI = 6, /* raised with any change to this file or those it includes */
    MAX_GPUS = 63,
    STREAM_EVENTS = 8, /* the events of one stream, numbered from 0 */
};

/* A set of GPUs has a bit for each. */

static inline uint64_t all_gpus(int count)
{
    return (UINT64_C(1) << count) - 1;
}

static inline int count_gpus(uint64_t gpus)
{
    return __builtin_popcountll(gpus);
}

enum stream_role {
    STREAM_UPLOAD,
    STREAM_DOWNLOAD,
    STREAM_UPDATE, /* the only one of low priority */
    STREAM_PANEL,
    STREAM_SOLVER, /* the only one that takes potrf and geqrf, which may block the thread */
    STREAM_ROLES,
};

enum event_state { EVENT_PENDING, EVENT_FIRED, EVENT_FAILED };

struct device_info {
    char name[256];
    unsigned char uuid[16]; /* the same in every process, whatever the device's number there */
    int64_t memory_bytes;

    /* Rough gemm rates from the card's attributes, in flop/s. The last is of doubles as residues.
     */
    double single_rate, double_rate, integer_rate;
};

/* What a device made of small problems with known answers. */
struct proof {
    bool sound;       /* the basic primitives gave them */
    unsigned methods; /* and so did these */
    char cause[240];  /* of the first that did not, or "" */
};

enum array_kind { ARRAY_PAGEABLE, ARRAY_PINNED, ARRAY_DEVICE, ARRAY_MANAGED };

struct location {
    enum array_kind kind;
    int device; /* through which it was allocated or pinned; only device memory belongs to it */
};

enum { CURRENT_DEVICE = -1 };

struct device_driver {
    int abi;

    /* Any thread may call this group at any time. Each leaves the thread's CUDA context, or its
     * lack of one, as it was, and opens none on a device that it is not given. A failure gives 0,
     * false or NULL, and then `why` has this thread's cause. */
    const char *(*why)(void);
    bool (*lacked_memory)(void); /* whether that was the cause, and the device is therefore sound */
    int (*count)(void);
    bool (*describe)(int device, struct device_info *info);
    int (*current)(void); /* the device of the thread's context, or CURRENT_DEVICE with none */
    bool (*prove)(int device, struct proof *proof); /* false if it could not find out */
    int64_t (*free_bytes)(int device);
    void *(*allocate)(int device, int64_t bytes);
    void (*release)(int device, void *memory);
    void *(*allocate_pinned)(int device, int64_t bytes);
    void (*release_pinned)(int device, void *memory);
    bool (*pin)(int device, void *memory, int64_t bytes);
    void (*unpin)(int device, void *memory);
    bool (*locate)(const void *address, struct location *location);

    /* Lets the device read the peer's memory. False also where the hardware cannot. */
    bool (*reach_peer)(int device, int peer);

    /* Waits for a stream of the program's. NULL is the default one of `device`, which may be
     * CURRENT_DEVICE. */
    bool (*await)(int device, void *cuda_stream);

    /* As upload or download, but with any host memory, and complete on return. */
    bool (*copy_now)(int device, struct view from, struct view to, bool up);

    struct stream *(*open_stream)(int device, enum stream_role role);

    /* Waits for its work. The stream may have failed or lapsed. */
    void (*close_stream)(struct stream *stream);

    /* Whether the program has reset the device since the stream was opened. That ended the stream,
     * which may only be closed, and freed all the memory that had been allocated through the
     * device.
     */
    bool (*has_lapsed)(struct stream *stream);

    /* Gives an idle solver stream the workspace for potrf on cols x cols, and for geqrf or, with
     * `pivots`, getrf on rows x cols unless rows = 0. Those and smaller calls then need not
     * allocate. Returns the device bytes that the stream now holds, or -1. */
    int64_t (*reserve_solver)(struct stream *stream, enum precision precision, int64_t rows,
                              int64_t cols, bool pivots);

    /* Frees that workspace. */
    void (*release_solver)(struct stream *stream);

    /* The rest is called by one thread at a time for each stream, which first calls `attach`. The
     * first failure sticks to the stream, and its later work is not enqueued. */

    /* Makes the stream's device current. Returns the context that was, which a thread of the
     * program's must get back through `detach`. */
    void *(*attach)(struct stream *stream);
    void (*detach)(void *context);

    /* Copies between pinned and device memory. Both views are full, and neither is an adjoint. */
    void (*upload)(struct stream *stream, struct view from, struct view to);
    void (*download)(struct stream *stream, struct view from, struct view to);

    /* The same, from the memory of a peer that has been reached. */
    void (*copy_from_peer)(struct stream *stream, struct view from, struct view to);

    /* Fires the event when the stream's work so far is done. False if the stream has failed. */
    bool (*record)(struct stream *stream, int event);

    /* Holds later work back until an event of another stream of the same device has fired. */
    void (*wait)(struct stream *stream, struct stream *other, int event);

    enum event_state (*poll)(struct stream *stream, int event);

    /* Returns once none of the stream's work is running or will run, even after a failure. */
    void (*drain)(struct stream *stream);

    /* The result of the stream's potrf, once an event after it has fired. Reading it resets it to
     * 0, and it is read before the next potrf is enqueued. */
    int64_t (*pivot)(struct stream *stream);

    /* The call that failed and its error, or NULL. */
    const char *(*failure)(struct stream *stream);

    struct primitives primitives; /* for all four precisions */
};

#endif
