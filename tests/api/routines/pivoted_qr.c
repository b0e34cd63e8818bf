#include "api/routines/suites.h"

int pivoted_qr_suite(void)
{
    return 0;
}
