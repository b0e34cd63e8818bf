#include "kernels_gpu/sim/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Device memory is filled with NaN a chunk at a time on first use, so that size costs nothing. */
enum { CHUNK = 1 << 16, GUARD = 1 << 16, PINNED_ALIGNMENT = 4096 };

struct allocation {
    struct allocation *next;
    enum allocation_kind kind;
    int device;
    char *address, *data; /* what the program sees, and where the bytes are */
    int64_t bytes;
    int64_t users; /* queued operations */
    bool *filled;  /* for each chunk */
};

static struct allocation *allocations, *latest_used;

/* The allocation that holds the address. A device's includes the guard after it. */
static struct allocation *find(const void *address)
{
    struct allocation *a = allocations;
    while (a && (uintptr_t)address - (uintptr_t)a->address >=
                    (uintptr_t)(a->bytes + (a->kind == ALLOCATION_DEVICE ? GUARD : 0)))
        a = a->next;
    return a;
}

static void count(const struct allocation *a, int change)
{
    struct sim_device_counts *counts = &machine_device(a->device)->counts;
    counts->creations += change > 0;
    if (a->kind == ALLOCATION_DEVICE) {
        counts->allocations += change;
        counts->bytes_held += change * a->bytes;
        counts->most_bytes_held = max64(counts->most_bytes_held, counts->bytes_held);
    } else if (a->kind != ALLOCATION_MANAGED) {
        counts->pinned_allocations += change;
    }
}

static char *map(int64_t bytes, int protection)
{
    void *mapping =
        mmap(NULL, bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return mapping == MAP_FAILED ? NULL : mapping;
}

static void free_parts(const struct allocation *a)
{
    if (a->kind == ALLOCATION_DEVICE && a->address)
        munmap(a->address, a->bytes + GUARD);
    if (a->kind == ALLOCATION_DEVICE && a->data)
        munmap(a->data, a->bytes);
    if (a->kind == ALLOCATION_PINNED || a->kind == ALLOCATION_MANAGED)
        free(a->data);
    free(a->filled);
}

/* Lists the allocation if all its parts are there, and frees them if not. */
static void *enlist(struct allocation parts)
{
    bool whole = parts.address && parts.data && (parts.filled || parts.kind != ALLOCATION_DEVICE);
    struct allocation *a = whole ? malloc(sizeof *a) : NULL;
    if (!a) {
        free_parts(&parts);
        call_refuse(cudaErrorMemoryAllocation);
        return NULL;
    }
    *a = parts;
    a->device = call_device();
    a->next = allocations;
    allocations = a;
    count(a, 1);
    return a->address;
}

void *allocate_on_device(int64_t bytes)
{
    const struct device *device = machine_device(call_device());
    if (bytes <= 0 || bytes > device->memory_bytes - device->counts.bytes_held) {
        call_refuse(bytes == 0 ? cudaSuccess : cudaErrorMemoryAllocation);
        return NULL;
    }
    return enlist((struct allocation){.kind = ALLOCATION_DEVICE,
                                      .address = map(bytes + GUARD, PROT_NONE),
                                      .data = map(bytes, PROT_READ | PROT_WRITE),
                                      .bytes = bytes,
                                      .filled = calloc(ceil_div(bytes, CHUNK), sizeof(bool))});
}

void *allocate_on_host(enum allocation_kind kind, int64_t bytes)
{
    void *memory = NULL;
    if (bytes == 0)
        return NULL;
    if (posix_memalign(&memory, PINNED_ALIGNMENT, bytes) != 0)
        memory = NULL;
    return enlist(
        (struct allocation){.kind = kind, .address = memory, .data = memory, .bytes = bytes});
}

void register_pinned(void *address, int64_t bytes)
{
    uintptr_t first = (uintptr_t)address;
    for (const struct allocation *a = allocations; a; a = a->next)
        if (first < (uintptr_t)a->address + a->bytes && (uintptr_t)a->address < first + bytes)
            call_refuse(cudaErrorHostMemoryAlreadyRegistered);
    if (call_ok())
        enlist((struct allocation){
            .kind = ALLOCATION_REGISTERED, .address = address, .data = address, .bytes = bytes});
}

static void delist(struct allocation *a)
{
    struct allocation **link = &allocations;
    while (*link != a)
        link = &(*link)->next;
    *link = a->next;
    latest_used = NULL;
    count(a, -1);
    free_parts(a);
    free(a);
}

void release(enum allocation_kind kind, void *address)
{
    if (!address)
        return;
    struct allocation *a = find(address);
    if (a && a->kind == ALLOCATION_MANAGED && kind == ALLOCATION_DEVICE)
        kind = ALLOCATION_MANAGED;
    bool live = a && a->address == address && a->kind == kind;
    require(live, cudaErrorInvalidValue, "%p is not a live allocation of this kind", address);
    if (!live || (kind == ALLOCATION_DEVICE && !require_current(a->device, "memory")))
        return;
    require(a->users == 0, cudaErrorIllegalAddress, "queued work still uses the memory at %p",
            address);
    if (a->users == 0) /* or else that work is another device's, and will run */
        delist(a);
}

void release_all(void)
{
    for (struct allocation *a = allocations, *next; a; a = next) {
        next = a->next;
        if (a->device == call_device())
            delist(a);
    }
}

static void fill_on_first_use(struct allocation *a, int64_t offset, struct extent extent)
{
    for (int64_t j = 0; j < extent.height; j++, offset += extent.pitch)
        for (int64_t c = offset / CHUNK; c * CHUNK < offset + extent.width; c++)
            if (!a->filled[c]) {
                memset(a->data + c * CHUNK, NAN_BYTE, min64(CHUNK, a->bytes - c * CHUNK));
                a->filled[c] = true;
            }
}

static bool serves(const struct allocation *a, uint64_t devices)
{
    return a->kind == ALLOCATION_MANAGED ||
           (a->kind == ALLOCATION_DEVICE && devices >> a->device & 1);
}

char *device_bytes(int device, const void *address, int64_t bytes)
{
    struct allocation *a = latest_used;
    if (!a || (uintptr_t)address - (uintptr_t)a->address >= (uintptr_t)a->bytes)
        a = latest_used = find(address);
    int64_t offset = a ? (const char *)address - a->address : 0;
    if (!a || !serves(a, UINT64_C(1) << device) || offset + bytes > a->bytes)
        return NULL;
    if (a->filled && (offset % CHUNK + bytes > CHUNK || !a->filled[offset / CHUNK]))
        fill_on_first_use(a, offset, contiguous(bytes));
    return a->data + offset;
}

static bool covers_bytes(const char *name, struct extent extent)
{
    return require(extent.pitch >= extent.width, cudaErrorInvalidPitchValue,
                   "the pitch of %s is %" PRId64 ", but its width is %" PRId64, name, extent.pitch,
                   extent.width) &&
           extent.width > 0 && extent.height > 0;
}

static struct region region_within(struct allocation *a, const char *name, const void *address,
                                   struct extent extent)
{
    int64_t offset = (const char *)address - a->address;
    int64_t excess = offset + (extent.height - 1) * extent.pitch + extent.width - a->bytes;
    if (!require(excess <= 0, cudaErrorIllegalAddress,
                 "%s ends %" PRId64 " bytes beyond its allocation", name, excess))
        return (struct region){0};
    if (a->kind == ALLOCATION_DEVICE)
        fill_on_first_use(a, offset, extent);
    return (struct region){.data = a->data + offset, .extent = extent, .owner = a};
}

/* `devices` has a bit for each that may hold the memory. */
static struct region region_on(uint64_t devices, const char *name, const void *address,
                               struct extent extent)
{
    if (!covers_bytes(name, extent))
        return (struct region){0};
    struct allocation *a = find(address);
    bool on_device = a && serves(a, UINT64_MAX);
    require(on_device, cudaErrorIllegalAddress, "%s is not device memory", name);
    if (!on_device || !require(serves(a, devices), cudaErrorIllegalAddress,
                               "%s is memory of device %d, but the current device is %d", name,
                               a->device, call_device()))
        return (struct region){0};
    return region_within(a, name, address, extent);
}

struct region device_region(const char *name, const void *address, struct extent extent)
{
    return region_on(UINT64_C(1) << call_device(), name, address, extent);
}

struct region peer_region(const char *name, const void *address, struct extent extent)
{
    return region_on(machine_device(call_device())->peers, name, address, extent);
}

bool identify(const void *address, enum allocation_kind *kind, int *device)
{
    const struct allocation *a = find(address);
    if (a) {
        *kind = a->kind;
        *device = a->device;
    }
    return a;
}

int region_device(struct region region)
{
    return region.owner->device;
}

struct region device_matrix(const char *name, enum precision precision, const void *address,
                            int64_t rows, int64_t cols, int64_t ld)
{
    int64_t bytes = element_bytes(precision);
    if (!require(rows >= 0 && cols >= 0 && ld >= max64(rows, 1), cudaErrorInvalidValue,
                 "%s is %" PRId64 " x %" PRId64 " with leading dimension %" PRId64, name, rows,
                 cols, ld) ||
        !require(max64(ld, cols) <= INT32_MAX, cudaErrorNotSupported,
                 "%s is too large for the host's BLAS", name) ||
        !require((uintptr_t)address % bytes == 0, cudaErrorMisalignedAddress,
                 "%s is not aligned to its elements", name))
        return (struct region){0};
    return device_region(name, address, (struct extent){ld * bytes, rows * bytes, cols});
}

struct region host_region(const char *name, const void *address, struct extent extent, bool pinned)
{
    if (!covers_bytes(name, extent))
        return (struct region){0};
    struct allocation *a = find(address);
    if (!require(address && (!a || a->kind != ALLOCATION_DEVICE), cudaErrorInvalidValue,
                 "%s is not host memory", name) ||
        !require(a || !pinned, cudaErrorInvalidValue, "%s is not pinned", name))
        return (struct region){0};
    return a ? region_within(a, name, address, extent)
             : (struct region){.data = (char *)address, .extent = extent};
}

static bool overlap(struct region first, struct region second)
{
    if (first.data > second.data)
        return overlap(second, first);
    int64_t pitch = first.extent.pitch;
    int64_t run = (second.data - first.data) / pitch, start = (second.data - first.data) % pitch;
    bool wraps = start + second.extent.width > pitch;
    return (run < first.extent.height && start < first.extent.width) ||
           (wraps && run + 1 < first.extent.height);
}

void require_apart(struct region output, struct region input)
{
    if (output.data && output.owner == input.owner && output.extent.pitch == input.extent.pitch)
        require(!overlap(output, input), cudaErrorInvalidValue, "the output overlaps an input");
}

void region_hold(struct region region, int change)
{
    if (region.owner)
        region.owner->users += change;
}

void region_fill(struct region region, int byte)
{
    for (int64_t j = 0; j < region.extent.height; j++)
        memset(region.data + j * region.extent.pitch, byte, region.extent.width);
}

void region_copy(struct region from, struct region to)
{
    for (int64_t j = 0; j < to.extent.height; j++)
        memcpy(to.data + j * to.extent.pitch, from.data + j * from.extent.pitch, to.extent.width);
}
