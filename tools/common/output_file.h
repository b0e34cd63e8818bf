/* An output that is written whole or not at all. A regular file is replaced by renaming a finished
 * temporary one, which neither a failure nor a signal leaves behind. It keeps its owner, group and
 * permissions. Symbolic links are followed.
 * Pipes, devices and open descriptors are written as they are. Any error fails for bad input. */
#ifndef ASHLAR_TOOLS_COMMON_OUTPUT_FILE_H
#define ASHLAR_TOOLS_COMMON_OUTPUT_FILE_H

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

/* From now on, no exit or signal leaves a temporary file or a progress line. */
void clean_up_on_any_exit(void);

/* Fails with errno's cause. */
void check_writing(const char *name, bool succeeded);

/* Makes a folder and its parents. */
void make_folder(const char *path);

#endif
