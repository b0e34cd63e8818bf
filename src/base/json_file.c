#include "base/json_file.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/process.h"

enum { MOST_BYTES = 1 << 20 };

struct jansson jansson;
static char why_not_open[256];

/* Left to its first object, the seeding could be cut short by a fork, and the child would spin. */
static void open_jansson(void)
{
    if (!shared_library_open(ASHLAR_JANSSON_LIBRARY, JANSSON_FUNCTIONS(LIBRARY_NAME), &jansson))
        snprintf(why_not_open, sizeof why_not_open, "cannot use Jansson: %s", dlerror());
    else
        jansson.object_seed(0);
}

/* Jansson refuses the byte-order mark that some editors write. */
json_t *read_json_text(const char *text, size_t length, char *cause, size_t cause_bytes)
{
    static struct once once = {.function = open_jansson};
    process_once(&once);
    if (*why_not_open) {
        snprintf(cause, cause_bytes, "%s", why_not_open);
        return NULL;
    }
    size_t mark = length >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    json_error_t error;
    json_t *root = jansson.loadb(text + mark, length - mark, JSON_REJECT_DUPLICATES, &error);
    if (!root)
        snprintf(cause, cause_bytes, "line %d: %s", error.line, error.text);
    return root;
}

json_t *read_json_file(const char *path, char *cause, size_t cause_bytes)
{
    json_t *root = NULL;
    char *text = malloc(MOST_BYTES + 1);
    FILE *file = text ? fopen(path, "re") : NULL;
    size_t length = file ? fread(text, 1, MOST_BYTES + 1, file) : 0;
    if (!file || ferror(file))
        snprintf(cause, cause_bytes, "%s", strerror(errno));
    else if (length > MOST_BYTES)
        snprintf(cause, cause_bytes, "it is over the limit of 1 MiB");
    else
        root = read_json_text(text, length, cause, cause_bytes);
    if (file)
        fclose(file);
    free(text);
    return root;
}
