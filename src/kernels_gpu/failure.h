/* Turns the CUDA libraries' statuses into one kept message. */
#ifndef ASHLAR_KERNELS_GPU_FAILURE_H
#define ASHLAR_KERNELS_GPU_FAILURE_H

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cusolverDn.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "kernels_gpu/libcuda.h"

/* Keeps the first failure that it is given. All zeros is none. */
struct failure {
    atomic_bool claimed; /* some thread is writing the text, or has */
    atomic_bool happened;
    bool lacked_memory;
    char text[200];
};

/* NULL if there has been no failure. */
const char *failure_text(const struct failure *failure);

/* Keeps "call: cause", and returns false. */
bool fail(struct failure *failure, const char *call, const char *cause);

/* The same, where the cause is a lack of memory. */
bool fail_for_memory(struct failure *failure, const char *call);

/* Each returns whether the call succeeded. If not, it keeps the cause and clears the thread's
 * lingering CUDA error, which a later call or the program would take for its own. */
bool cuda_ok(struct failure *failure, const char *call, cudaError_t status);
bool cublas_ok(struct failure *failure, const char *call, cublasStatus_t status);
bool cusolver_ok(struct failure *failure, const char *call, cusolverStatus_t status);

/* The same, making the call. The runtime gives the driver's errors the same numbers. */
#define CUDA_OK(failure, call, ...) cuda_ok(failure, #call, call(__VA_ARGS__))
#define DRIVER_OK(failure, call, ...) \
    cuda_ok(failure, #call, (cudaError_t)libcuda()->call(__VA_ARGS__))
#define CUBLAS_OK(failure, call, ...) cublas_ok(failure, #call, call(__VA_ARGS__))
#define CUSOLVER_OK(failure, call, ...) cusolver_ok(failure, #call, call(__VA_ARGS__))

/* Replaces the thread's cause, for device_driver.why, if there has been a failure. Returns whether
 * there has been none. */
bool conclude(const struct failure *failure);

const char *latest_cause(void);
bool latest_lacked_memory(void);

#endif
