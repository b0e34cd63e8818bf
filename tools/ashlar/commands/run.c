#include "tools/ashlar/commands/commands.h"

#include "compat/launch.h"
#include "tools/common/failure.h"

#include <dlfcn.h>
#include <stdlib.h>

/* The drop-in is opened and not linked, so that the other commands keep the real LAPACK. */
static void run_program(int argc, char **argv)
{
    bool summary = false, no_blas = false, ilp64 = false;
    const struct parameter parameters[] = {{"summary", 's', .flag = &summary},
                                           {"no-blas", .flag = &no_blas},
                                           {"ilp64", .flag = &ilp64},
                                           {0}};
    char **arguments = read_options(&run_subcommand, argc, argv, parameters, 1, argc);
    void *drop_in = dlopen("libashlar_lapack.so.0", RTLD_LAZY);
    launch_function *launch;
    if (!drop_in || !(*(void **)&launch = dlsym(drop_in, "ashlar_private_launch")))
        fail(EXIT_BAD_INPUT, "cannot open the drop-in: %s", dlerror());
    exit(launch(arguments, summary, no_blas, ilp64));
}

const struct subcommand run_subcommand = {
    .name = "run",
    .arguments = " [OPTIONS] PROGRAM [ARGUMENTS]",
    .summary = "Run an unchanged program with Ashlar under its LAPACK and BLAS",
    .details =
        "Preloads the drop-ins, for the program and for those that it starts. The exit status is\n"
        "the program's, or 127 if it is not found, or 126 if it cannot be run.\n\n"
        "Options:\n"
        "  -s, --summary  End with the calls that Ashlar took and their time, on stderr\n"
        "  --no-blas      Leave matrix products to the program's own BLAS\n"
        "  --ilp64        For a LAPACK whose plain names take 64-bit integers; implies --no-blas\n",
    .passes_words_on = true,
    .run = run_program,
};
