/* An output that is written whole or not at all. A regular file is replaced by renaming a finished
 * temporary one, which neither a failure nor a signal leaves behind. It keeps its owner, group and
 * permissions. Symbolic links are followed.
 * Pipes, devices and open descriptors are written as they are. Any error fails for bad input. */
#ifndef ASHLAR_COMMAND_OUTPUT_FILE_H
#define ASHLAR_COMMAND_OUTPUT_FILE_H

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>

struct output_file {
    const char *name;
    char target[PATH_MAX]; /* the file to replace, or "" */
    FILE *stream;          /* stdout itself if the output leads there */
    bool overwrites; /* the finished file is copied into the old one, whose owner it cannot take */
};

/* Checks that the path can be written, and changes nothing. "-" is standard output. */
void output_prepare(struct output_file *output, const char *path);

/* One output at a time may be between these two calls. */
FILE *output_begin(struct output_file *output);
void output_commit(struct output_file *output);

/* Removes the temporary file, if there is one. Safe in a signal handler. */
void output_discard(void);

#endif
