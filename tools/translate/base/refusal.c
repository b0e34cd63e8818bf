#include "tools/translate/base/refusal.h"

#include <setjmp.h>

static jmp_buf *innermost;
static struct refusal latest;

struct refusal attempt(void (*work)(void *argument), void *argument)
{
    jmp_buf here, *const outer = innermost;
    innermost = &here;
    if (setjmp(here) == 0) {
        work(argument);
        latest = (struct refusal){0};
    }
    innermost = outer;
    return latest;
}

void refuse(unsigned line, const char *reason)
{
    latest = (struct refusal){line, reason};
    longjmp(*innermost, 1);
}
