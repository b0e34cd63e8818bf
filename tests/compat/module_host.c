/* module_host MODULE... runs each one's main in a scope of its own, as Python would. Before and
 * after that, it factors with 32-bit integers itself. */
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
    bool is_right = argc > 1 && factors();
    for (int k = 1; k < argc && is_right; k++) {
        int (*module_main)(void);
        void *module = dlopen(argv[k], RTLD_NOW | RTLD_LOCAL);
        is_right = module && (*(void **)&module_main = dlsym(module, "main")) && !module_main();
    }
    return !is_right || !factors();
}
