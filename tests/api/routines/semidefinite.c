#include "api/routines/suites.h"

int semidefinite_suite(void)
{
    return 0;
}
