/* A task: one kernel on given operands, with the ranges that it reads and writes. */
#ifndef ASHLAR_RUNTIME_TASK_H
#define ASHLAR_RUNTIME_TASK_H

#include "base/primitives/device_driver.h"
#include "base/primitives/operations.h"

/* begin <= index < end */
struct range {
    int64_t begin, end;
};

static inline struct range range(int64_t begin, int64_t end)
{
    return (struct range){begin, end};
}

static inline int64_t length(struct range r)
{
    return r.end - r.begin;
}

static inline bool is_empty(struct range r)
{
    return r.begin >= r.end;
}

static inline bool overlaps(struct range a, struct range b)
{
    return a.begin < b.end && b.begin < a.end;
}

static inline bool contains(struct range outer, struct range inner)
{
    return outer.begin <= inner.begin && inner.end <= outer.end;
}

/* A rectangle of one top-level column or buffer, which its address identifies. */
struct access {
    const void *object;
    struct range rows, cols;
    bool writes;
};

enum kernel_flag {
    KERNEL_CRITICAL = 1,     /* always on the critical path */
    KERNEL_SOLVER = 2,       /* calls potrf, geqrf or getrf, which may block a GPU's thread */
    KERNEL_COPY = 4,         /* moves data, and is left out of the task counts */
    KERNEL_COMMUNICATES = 8, /* still runs after a failure */
    KERNEL_MASTER_ONLY = 16,
    KERNEL_TRANSFER = 32, /* still runs after a breakdown, since the work so far must come home */
    KERNEL_FOLLOWS = 64,  /* if critical, runs next after its predecessor, on data still in cache */
    KERNEL_IRREVERSIBLE = 128, /* may leave an input half overwritten */
};

/* Kernels of one kind run at about one rate. The first ones count flops, and the rest bytes. */
enum work {
    WORK_GEMM,
    WORK_TRSM,
    WORK_POTRF,
    WORK_SSRFB,
    WORK_GEQRT,
    WORK_GETRF,
    WORK_INTEGER, /* counted as the flops that it stands for */
    ARITHMETIC_KINDS,
    WORK_COPY = ARITHMETIC_KINDS,
    WORK_UPLOAD,
    WORK_DOWNLOAD,
    WORK_KINDS,
};

struct task;

/* The last is an end that tells of a failure elsewhere, after which no more kernels run here. */
enum task_state { TASK_RUNNING, TASK_DONE, TASK_ABANDONED };

/* A message to or from another process. */
struct message {
    int peer, tag;
    bool posted, complete;
    int bytes;     /* once complete, those received */
    uint64_t seen; /* the last test of all messages that its task has looked at */
};

/* One static record for each kind of task. */
struct kernel {
    const char *name;
    enum work work;
    unsigned flags;
    int outputs; /* the first `outputs` operands are written, and the others only read */

    /* Returns 0, or the column of the first operand at which it broke down, from 1. On the host it
     * may be NULL. */
    int64_t (*run)(const struct executor *x, const struct task *task);

    /* Multiply-adds, from the operands' shapes alone. For a copy it is the elements written, and
     * may be NULL if those are all the output's. */
    double (*cost)(const struct task *task);

    /* If not NULL, the kernel is master-only and `run`, if any, only starts it. The master calls
     * this between kernels until the task has ended. */
    enum task_state (*poll)(struct task *task);
};

enum priority { PRIORITY_STAGING, PRIORITY_CRITICAL, PRIORITY_BULK };

enum { TASK_OPERANDS = 6, HOST = -1 };

/* The block that a task writes or moves, by which a trace names it. */
struct subject {
    const struct matrix *matrix; /* NULL if the task was made of views alone */
    struct range rows, cols;
};

struct task {
    const struct kernel *kernel;
    int place;             /* HOST, or an index among the graph's GPUs */
    enum stream_role role; /* on a GPU */
    enum priority priority;
    bool after_failure; /* set by the runtime if a failure came before the task started */
    bool skipped;       /* and if the kernel was therefore not run */

    struct view operand[TASK_OPERANDS];
    double alpha;
    int64_t pivot_offset;
    int64_t number; /* its place in the journal, or 0 */
    void *user;
    union {
        struct message message;
        struct residues residues;
    };

    int access_count;
    struct access access[TASK_OPERANDS];

    /* Set by the scheduler: the last ticket of each of its GPU's streams that the task follows. */
    uint64_t after[STREAM_ROLES];

    struct subject subject;
};

/* All of an object, whatever its size. */
static inline struct range everything(void)
{
    return range(0, INT64_MAX);
}

static inline void task_add_access(struct task *task, const void *object, struct range rows,
                                   struct range cols, bool writes)
{
    task->access[task->access_count++] = (struct access){object, rows, cols, writes};
}

/* The `run` of any kernel that copies its second operand to its first. */
static inline int64_t run_copy(const struct executor *x, const struct task *task)
{
    op_copy(x, task->operand[1], task->operand[0]);
    return 0;
}

/* Of a full view or a lower trapezoid. */
static inline double area(struct view v)
{
    double all = (double)v.rows * (double)v.cols;
    return v.shape == SHAPE_LOWER ? all - (double)v.cols * (double)v.cols / 2 : all;
}

/* The `cost` of any kernel that adds a product to its first operand. */
static inline double cost_of_product(const struct task *task)
{
    return area(task->operand[0]) * (double)task->operand[1].cols;
}

/* And of any that multiplies it by a triangle or its inverse, from the right. */
static inline double cost_by_triangle(const struct task *task)
{
    return area(task->operand[0]) * (double)task->operand[0].cols / 2;
}

/* Real flops, or a copy's bytes. */
static inline double task_amount(const struct task *task)
{
    struct view output = task->operand[0];
    if (task->kernel->work >= ARITHMETIC_KINDS)
        return task->kernel->cost
                   ? task->kernel->cost(task) * (double)element_bytes(output.precision)
                   : view_bytes(output);
    return task->kernel->cost(task) * (is_complex(output.precision) ? 8 : 2);
}

/* The size that a kernel's rate depends on: the harmonic mean of its width and its depth. For a
 * product in integers it is the depth, which alone repays the decoding, unless it is very thin. */
static inline double task_size(const struct task *task)
{
    enum work work = task->kernel->work;
    double width = (double)task->operand[0].cols;
    if (work == WORK_INTEGER)
        return (double)min64(task->operand[1].cols, 16 * task->operand[0].cols);
    double depth = work == WORK_GEMM    ? (double)task->operand[1].cols
                   : work == WORK_SSRFB ? (double)task->operand[0].rows
                                        : width;
    return 2 * width * depth / (width + depth);
}

#endif
