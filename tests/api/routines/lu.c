#include "api/routines/suites.h"

int lu_suite(void)
{
    return 0;
}
