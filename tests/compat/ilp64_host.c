/* ilp64_host MODULE runs the module's main in a scope of its own, as Python would. Before and after
 * that, it factors with 32-bit integers itself. */
#include <dlfcn.h>
#include <stdbool.h>
#include <stddef.h>

static bool factors(void)
{
    void (*dpotrf)(const char *uplo, const int *n, double *a, const int *lda, int *info);
    const int one[2] = {1, -1};
    double a = 9;
    int info[2] = {-1, -1};
    *(void **)&dpotrf = dlsym(RTLD_DEFAULT, "dpotrf_");
    if (dpotrf)
        dpotrf("L", one, &a, one, info);
    return !dpotrf || (a == 3 && info[0] == 0 && info[1] == -1);
}

int main(int argc, char **argv)
{
    int (*module_main)(void);
    void *module = argc == 2 && factors() ? dlopen(argv[1], RTLD_NOW | RTLD_LOCAL) : NULL;
    return !module || !(*(void **)&module_main = dlsym(module, "main")) || module_main() ||
           !factors();
}
