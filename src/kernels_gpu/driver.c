/* The plug-in's one exported symbol. */
#include "kernels_gpu/arrays.h"
#include "kernels_gpu/blas.h"
#include "kernels_gpu/solver.h"

__attribute__((visibility("default"))) const struct device_driver ashlar_device_driver = {
    .abi = DEVICE_DRIVER_ABI,
    .why = latest_cause,
    .lacked_memory = latest_lacked_memory,
    .count = device_count,
    .describe = device_describe,
    .free_bytes = device_free_bytes,
    .allocate = device_allocate,
    .release = device_release,
    .allocate_pinned = device_allocate_pinned,
    .release_pinned = device_release_pinned,
    .pin = array_pin,
    .unpin = array_unpin,
    .locate = array_locate,
    .reach_peer = device_reach_peer,
    .await = array_await,
    .copy_now = array_copy_now,
    .open_stream = stream_open,
    .close_stream = stream_close,
    .reserve_solver = solver_reserve,
    .release_solver = solver_release,
    .attach = stream_attach,
    .upload = stream_upload,
    .download = stream_download,
    .copy_from_peer = stream_copy_from_peer,
    .record = stream_record,
    .wait = stream_wait,
    .poll = stream_poll,
    .drain = stream_drain,
    .pivot = solver_pivot,
    .failure = stream_failure,
    .primitives =
        {
            .gemm = blas_gemm,
            .herk = blas_herk,
            .trsm = blas_trsm,
            .copy = blas_copy,
            .add = blas_add,
            .clear = blas_clear,
            .potrf = solver_potrf,
            .geqrf = solver_geqrf,
        },
};
