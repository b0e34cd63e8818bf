#include "tools/common/input_file.h"

#include "tools/common/failure.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { MOST_MIB = 32, MOST_BYTES = MOST_MIB << 20 };

char *input_text(const char *path)
{
    char *text = allocate(MOST_BYTES + 1, 1); /* pages that are not written cost nothing */
    FILE *file = fopen(path, "re");
    const size_t length = file ? fread(text, 1, MOST_BYTES + 1, file) : 0;
    if (!file || ferror(file))
        fail(EXIT_BAD_INPUT, "%s: cannot read: %s", path, strerror(errno));
    fclose(file);
    if (length > MOST_BYTES)
        fail(EXIT_BAD_INPUT, "%s: is over the limit of %d MiB", path, MOST_MIB);
    if (strlen(text) != length)
        fail(EXIT_BAD_INPUT, "%s: has a zero byte; save it as UTF-8", path);
    return text;
}
