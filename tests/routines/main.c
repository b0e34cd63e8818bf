#include "routines/suites.h"

int main(void)
{
    if (!setups_begin(ON_GPUS))
        return 1;
    int failed = cholesky_suite() + pivot_suite() + solver_suite() + qr_suite() +
                 least_squares_suite() + size_suite() + control_suite();
    if (ON_GPUS)
        failed += device_suite();
    setups_end();
    return failed != 0;
}
