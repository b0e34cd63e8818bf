#include "distributed/grid/messages.h"

/* A piece is one message, far below the 2^31 bytes that MPI can count. */
enum { PIECE_BYTES = 2 << 20 };

/* The master polls every message in turn, but the network is asked only once in each round. */
static enum task_state advance(struct task *task, bool sends)
{
    struct messages *messages = task->user;
    struct message *message = &task->message;
    if (!message->posted)
        messages->network->post(messages->network, message, sends, task->operand[0].data,
                                sends && task->after_failure ? 0 : (int)task_amount(task));
    if (!message->complete && message->posted && message->seen == messages->tests) {
        messages->network->test_all(messages->network);
        messages->tests++;
    }
    message->posted = true;
    message->seen = messages->tests;
    return !message->complete ? TASK_RUNNING : sends || message->bytes ? TASK_DONE : TASK_ABANDONED;
}

static enum task_state poll_send(struct task *task)
{
    return advance(task, true);
}

static enum task_state poll_receive(struct task *task)
{
    return advance(task, false);
}

enum { MESSAGE = KERNEL_COPY | KERNEL_COMMUNICATES | KERNEL_MASTER_ONLY };
static const struct kernel send_kernel = {"SEND", WORK_COPY, MESSAGE, .poll = poll_send};
static const struct kernel receive_kernel = {"RECEIVE", WORK_COPY, MESSAGE, .poll = poll_receive};
static const struct kernel post_kernel = {"POST", WORK_COPY, KERNEL_COPY, .outputs = 1,
                                          .run = run_copy};
static const struct kernel file_kernel = {"FILE", WORK_COPY, KERNEL_COPY, .outputs = 1,
                                          .run = run_copy};

void messages_lay_out(struct messages *messages, int64_t panel_bytes, struct carver *carver)
{
    int64_t processes = (int64_t)messages->network->rows * messages->network->cols;
    messages->wire_bytes = processes > 1 ? 2 * (panel_bytes + PIECE_BYTES) : 0;
    messages->wire = carve(carver, messages->wire_bytes);
    messages->sent = carve(carver, processes * (int64_t)sizeof(int));
    messages->received = carve(carver, processes * (int64_t)sizeof(int));
    messages->next = 0;
    for (int64_t i = 0; carver->base && i < processes; i++)
        messages->sent[i] = messages->received[i] = 0;
}

struct piece {
    struct block block;
    struct range bytes; /* of the wire */
};

static struct piece take_wire(struct messages *messages, struct block b)
{
    int64_t bytes = length(b.rows) * length(b.cols) * element_bytes(b.matrix->home.precision);
    if (messages->next + bytes > messages->wire_bytes)
        messages->next = 0;
    struct piece piece = {b, range(messages->next, messages->next + bytes)};
    messages->next += round_up(bytes, 64);
    return piece;
}

static struct task task_on_wire(const struct messages *messages, const struct kernel *kernel,
                                struct piece piece, int operand, bool writes)
{
    struct block b = piece.block;
    struct task task = {.kernel = kernel, .place = HOST, .priority = PRIORITY_STAGING};
    task.operand[operand] = view_of(b.matrix->home.precision, messages->wire + piece.bytes.begin,
                                    length(b.rows), length(b.cols), length(b.rows));
    note_subject(&task, b);
    task_add_access(&task, messages->wire, piece.bytes, everything(), writes);
    return task;
}

static void submit_copy(struct messages *messages, struct piece piece, bool posts)
{
    struct task task =
        task_on_wire(messages, posts ? &post_kernel : &file_kernel, piece, !posts, posts);
    task.operand[posts] = graph_use_on_host(messages->graph, &task, piece.block, !posts);
    engine_submit(&messages->graph->engine, &task);
}

static void submit_message(struct messages *messages, struct piece piece, int peer, bool sends)
{
    struct task task =
        task_on_wire(messages, sends ? &send_kernel : &receive_kernel, piece, 0, !sends);
    int *tag = &(sends ? messages->sent : messages->received)[peer];
    task.user = messages;
    task.message = (struct message){.peer = peer, .tag = *tag};
    *tag = (*tag + 1) % messages->network->tags;
    engine_submit(&messages->graph->engine, &task);
}

static void pass_piece(struct messages *messages, struct piece piece, const struct route *route)
{
    if (route->parent == NOBODY)
        submit_copy(messages, piece, true);
    else
        submit_message(messages, piece, route->parent, false);
    for (int i = 0; i < route->child_count; i++)
        submit_message(messages, piece, route->children[i], true);
    if (route->parent != NOBODY)
        submit_copy(messages, piece, false);
}

/* Pieces are runs of rows, so that work on the first rows need not wait for the last. */
void messages_pass(struct messages *messages, struct block b, const struct route *route)
{
    if (route->parent == NOBODY && route->child_count == 0)
        return;
    int64_t elements = PIECE_BYTES / element_bytes(b.matrix->home.precision);
    int64_t width = min64(length(b.cols), elements / 64);
    int64_t height = elements / width;
    for (int64_t j = b.cols.begin; j < b.cols.end; j += width) {
        for (int64_t i = b.rows.begin; i < b.rows.end; i += height) {
            struct block part = block(b.matrix, range(i, min64(i + height, b.rows.end)),
                                      range(j, min64(j + width, b.cols.end)));
            pass_piece(messages, take_wire(messages, part), route);
        }
    }
}
