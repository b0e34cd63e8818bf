/* With an argument, runs only the tests whose names match that pattern. */
#include "api/routines/suites.h"

int main(int argc, char **argv)
{
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    if (!setups_begin(ON_GPUS))
        return 1;
    int failed = cholesky_suite() + pivot_suite() + solver_suite() + semidefinite_suite() +
                 update_suite() + lu_suite() + qr_suite() + geqp3_suite() + gelsy_suite() +
                 pivoting_suite() + least_squares_suite() + condition_suite() +
                 small_system_suite() + batch_result_suite() + batch_flaw_suite() +
                 batch_thread_suite() + batch_argument_suite() + size_suite() + control_suite();
    setups_end();
    return failed != 0;
}
