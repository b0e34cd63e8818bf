/* A program that is linked with a drop-in and names none of its routines, as when only another
 * library calls them. That library must still find SYMBOL in the drop-in. */
#include <dlfcn.h>
#include <string.h>

int main(void)
{
    Dl_info found;
    void *routine = dlsym(RTLD_DEFAULT, SYMBOL);
    return !(routine && dladdr(routine, &found) && strstr(found.dli_fname, "libashlar_"));
}
