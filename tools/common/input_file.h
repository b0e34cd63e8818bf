/* A text file that is read whole. */
#ifndef ASHLAR_TOOLS_COMMON_INPUT_FILE_H
#define ASHLAR_TOOLS_COMMON_INPUT_FILE_H

/* The text, to be freed. Fails for bad input if it cannot be read, has a zero byte, or is over
 * 32 MiB, as a device or a pipe may be without end. */
char *input_text(const char *path) __attribute__((returns_nonnull));

#endif
