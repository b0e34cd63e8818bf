/* What holds of GPUs alone. The tests that count or inject need the simulator. With an argument,
 * runs only the tests whose names match that pattern. */
#include <stdlib.h>

#include "api/experiment.h"
#include "runtime/device/suites.h"

int main(int argc, char **argv)
{
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    setenv("ASHLAR_SIM_GPUS", "4", 1);
    if (!setups_begin(true))
        return 1;
    int64_t count = 0;
    ashlar_gpu_count(&count);
    for (int gpu = 0; gpu < count; gpu++) /* now, so that no test counts that work */
        if (!ashlar_private_gpu_proof(gpu))
            return 1;
    int failed = schedule_suite() + memory_suite() + array_suite() + special_value_suite() +
                 batch_suite() + fault_suite() + integer_suite() + panel_suite();
    setups_end();
    return failed != 0;
}
