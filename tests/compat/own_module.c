/* A module for module_host.c. It gives 0 if its own copy of own_library.c gets just the calls that
 * Ashlar does not take. */
#include "compat/own_library.h"

enum { BY_ROWS = 101, UPPER = 121, AS_IT_IS = 111 };

__attribute__((visibility("default"))) int main(void)
{
    const int64_t one = 1, negative = -(INT64_C(1) << 32), huge = (INT64_C(1) << 32) + 1;
    double a = 3, c = 1;
    int64_t iter = 0, info = -1;
    scipy_dsposv_64_("L", &one, &one, &a, &one, &a, &one, &c, &one, &c, &c, &iter, &info);
    int wrong = calls_seen() != 1 || info != 1;
    scipy_dsposv_64_("L", &negative, &one, &a, &one, &a, &one, &c, &one, &c, &c, &iter, &info);
    wrong += calls_seen() != 2 || info != -2;
    scipy_cblas_dsyrk64_(BY_ROWS, UPPER, AS_IT_IS, 1, 1, 2, &a, 1, 5, &c, 1);
    wrong += calls_seen() != 2 || c != 23;
    scipy_cblas_dsyrk64_(BY_ROWS, UPPER, AS_IT_IS, 1, 1, 2, &a, 1, 5, &c, huge);
    return wrong + (calls_seen() != 3 || c != BY_ROWS + UPPER + AS_IT_IS + 10 + (double)huge);
}
