/* Other libraries are opened on first need, and privately. One that Ashlar linked would follow a
 * preloaded drop-in into the program's scope, where Jansson's symbols replace json-c's. */
#ifndef ASHLAR_BASE_SHARED_LIBRARY_H
#define ASHLAR_BASE_SHARED_LIBRARY_H

#include <stdbool.h>

/* For a list of a library's functions, such as X(json, loadb): a member that points to the
 * function, and its part of `names`. */
#define LIBRARY_POINTER(prefix, name) __typeof__(prefix##_##name) *(name);
#define LIBRARY_NAME(prefix, name) #prefix "_" #name "\0"

/* What to open for a library. In the Python package that is a stand-in, which links it. */
#ifdef ASHLAR_STAND_IN
#define LIBRARY_FILE(name) ASHLAR_STAND_IN
#else
#define LIBRARY_FILE(name) name
#endif

/* Fills a struct of such members, for good. False if it cannot, and then dlerror has the cause. It
 * belongs in a process_once. */
bool shared_library_open(const char *file, const char *names, void *pointers);

/* The same, but where the loader can, the library gets a C library of its own. In that one alone
 * the variable has this value, unless the user has set it. A fork does not take that one's locks,
 * so the functions are only for the same process_once. */
bool shared_library_open_apart(const char *file, const char *variable, const char *value,
                               const char *names, void *pointers);

#endif
