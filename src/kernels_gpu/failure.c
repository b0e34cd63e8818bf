#include "kernels_gpu/failure.h"

#include <stdio.h>

static _Thread_local char thread_cause[sizeof((struct failure){0}.text)];

const char *failure_text(const struct failure *failure)
{
    return failure->happened ? failure->text : NULL;
}

bool fail(struct failure *failure, const char *call, const char *cause)
{
    if (!atomic_exchange(&failure->claimed, true)) {
        snprintf(failure->text, sizeof failure->text, "%s: %s", call, cause);
        failure->happened = true;
    }
    return false;
}

static bool fail_with_code(struct failure *failure, const char *call, const char *meaning, int code)
{
    char cause[128];
    snprintf(cause, sizeof cause, "%s (error %d)", meaning, code);
    (void)cudaGetLastError();
    return fail(failure, call, cause);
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
    return status == cudaSuccess ||
           fail_with_code(failure, call, cudaGetErrorString(status), (int)status);
}

bool cublas_ok(struct failure *failure, const char *call, cublasStatus_t status)
{
    return status == CUBLAS_STATUS_SUCCESS ||
           fail_with_code(failure, call, cublasGetStatusString(status), (int)status);
}

bool cusolver_ok(struct failure *failure, const char *call, cusolverStatus_t status)
{
    return status == CUSOLVER_STATUS_SUCCESS ||
           fail_with_code(failure, call, cusolver_meaning(status), (int)status);
}

bool conclude(const struct failure *failure)
{
    const char *text = failure_text(failure);
    if (text)
        snprintf(thread_cause, sizeof thread_cause, "%s", text);
    return !text;
}

const char *latest_cause(void)
{
    return thread_cause;
}
