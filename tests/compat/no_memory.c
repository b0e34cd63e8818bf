/* Preloaded, this refuses every workspace that Ashlar asks for. LAPACK does not use the function.
 */
#include <errno.h>
#include <stdlib.h>

__attribute__((visibility("default"))) void *aligned_alloc(size_t alignment, size_t size)
{
    (void)alignment, (void)size;
    errno = ENOMEM;
    return NULL;
}
