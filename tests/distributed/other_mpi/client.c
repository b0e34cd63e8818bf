/* Two calls, of which only the first may warn. */
#include <stdio.h>

#include "mocks.h"

int main(void)
{
    const int one = 1, descriptor[] = {1, 0, 1, 1, 1, 1, 0, 0, 1};
    int info[2] = {0};
    for (int i = 0; i < 2; i++)
        pdpotrf_("L", &one, &(double){1}, &one, &one, descriptor, &info[i]);
    printf("info %d %d\n", info[0], info[1]);
    return 0;
}
