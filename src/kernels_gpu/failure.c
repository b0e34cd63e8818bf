#include "kernels_gpu/failure.h"

#include <stdio.h>

static _Thread_local char thread_cause[sizeof((struct failure){0}.text)];
static _Thread_local bool thread_lacked_memory;

const char *failure_text(const struct failure *failure)
{
    return failure->happened ? failure->text : NULL;
}

static bool keep(struct failure *failure, const char *call, const char *cause, bool lacked_memory)
{
    if (!atomic_exchange(&failure->claimed, true)) {
        snprintf(failure->text, sizeof failure->text, "%s: %s", call, cause);
        failure->lacked_memory = lacked_memory;
        failure->happened = true;
    }
    return false;
}

bool fail(struct failure *failure, const char *call, const char *cause)
{
    return keep(failure, call, cause, false);
}

bool fail_for_memory(struct failure *failure, const char *call)
{
    return keep(failure, call, "out of memory", true);
}

static bool fail_with_code(struct failure *failure, const char *call, const char *meaning, int code,
                           int code_for_memory)
{
    char cause[128];
    snprintf(cause, sizeof cause, "%s (error %d)", meaning, code);
    (void)cudaGetLastError();
    return keep(failure, call, cause, code == code_for_memory);
}

/* cuSOLVER has no function for this. */
static const char *cusolver_meaning(cusolverStatus_t status)
{
    switch (status) {
    case CUSOLVER_STATUS_NOT_INITIALIZED:
        return "cuSOLVER could not start";
    case CUSOLVER_STATUS_ALLOC_FAILED:
        return "out of memory";
    case CUSOLVER_STATUS_INVALID_VALUE:
        return "an argument is not valid";
    case CUSOLVER_STATUS_EXECUTION_FAILED:
        return "a kernel failed";
    default:
        return "cuSOLVER failed";
    }
}

bool cuda_ok(struct failure *failure, const char *call, cudaError_t status)
{
    return status == cudaSuccess || fail_with_code(failure, call, cudaGetErrorString(status),
                                                   (int)status, cudaErrorMemoryAllocation);
}

bool cublas_ok(struct failure *failure, const char *call, cublasStatus_t status)
{
    return status == CUBLAS_STATUS_SUCCESS ||
           fail_with_code(failure, call, cublasGetStatusString(status), (int)status,
                          CUBLAS_STATUS_ALLOC_FAILED);
}

bool cusolver_ok(struct failure *failure, const char *call, cusolverStatus_t status)
{
    return status == CUSOLVER_STATUS_SUCCESS ||
           fail_with_code(failure, call, cusolver_meaning(status), (int)status,
                          CUSOLVER_STATUS_ALLOC_FAILED);
}

bool conclude(const struct failure *failure)
{
    const char *text = failure_text(failure);
    if (text) {
        snprintf(thread_cause, sizeof thread_cause, "%s", text);
        thread_lacked_memory = failure->lacked_memory;
    }
    return !text;
}

const char *latest_cause(void)
{
    return thread_cause;
}

bool latest_lacked_memory(void)
{
    return thread_lacked_memory;
}
