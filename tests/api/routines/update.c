#include "api/routines/suites.h"

int update_suite(void)
{
    return 0;
}
