#include "tools/common/failure.h"
#include "tools/common/input_file.h"
#include "tools/common/output_file.h"
#include "tools/translate/translation.h"

#include <getopt.h>
#include <stdlib.h>
#include <unistd.h>

static const char usage[] =
    "usage: ashlar-translate IN.c -o OUT.c [--map MAPPING] [-I DIR] [-D NAME[=VALUE]] [-U NAME]\n"
    "                        [--std STANDARD]\n"
    "\n"
    "Rewrites the loop nests between #pragma scop and #pragma endscop as calls of Ashlar.\n"
    "\n"
    "  -o OUT.c        may be IN.c, or - for standard output\n"
    "  --map MAPPING   buffers and tile size, such as A=local:double,*=cached,tile=64;\n"
    "                  the model chooses whatever is left out\n"
    "  -I, -D, -U, --std   as the file will be compiled\n";

struct options {
    const char *input, *output, **flags;
    const struct mapping *mapping;
};

static const char *program_folder(void)
{
    char program[PATH_MAX] = "";
    if (readlink("/proc/self/exe", program, sizeof program - 1) > 0)
        *strrchr(program, '/') = '\0';
    return format("%s", program);
}

static struct options read_options(int argc, char **argv)
{
    static const struct option names[] = {{"map", required_argument, NULL, 'm'},
                                          {"std", required_argument, NULL, 's'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    struct options options = {.flags = lasting((size_t)argc + 6, sizeof(char *))};
    const char **flag = options.flags;
    *flag++ = "-xc";
    *flag++ = "-w";
    *flag++ = "-ferror-limit=0";
    for (int letter; (letter = getopt_long_only(argc, argv, ":o:I:D:U:h", names, NULL)) != -1;) {
        if (letter == 'h')
            exit(fputs(usage, stdout) < 0 ? EXIT_BAD_INPUT : 0);
        if (letter == ':' || letter == '?')
            fail(EXIT_BAD_INPUT, "%s %s; try ashlar-translate --help", argv[optind - 1],
                 letter == ':' ? "needs a value" : "is not an option");
        if (letter == 'o')
            options.output = optarg;
        else if (letter == 'm')
            options.mapping = read_mapping(optarg);
        else
            *flag++ = letter == 's' ? format("-std=%s", optarg) : format("-%c%s", letter, optarg);
    }
    /* Ashlar's headers, as installed and in the build folder. */
    *flag++ = format("-I%s/%s", program_folder(), BIN_TO_INCLUDE);
    *flag = format("-I%s/../include", program_folder());
    if (optind != argc - 1 || !options.output)
        fail(EXIT_BAD_INPUT, "one input and an output are needed: ashlar-translate IN.c -o OUT.c");
    options.input = argv[optind];
    return options;
}

int main(int argc, char **argv)
{
    const struct options options = read_options(argc, argv);
    clean_up_on_any_exit();
    char *original = input_text(options.input);
    struct source source = {options.input, original, options.flags, NULL};
    struct output_file output;
    output_prepare(&output, options.output);
    source_parse(&source);
    if (source_errors(&source)) {
        source_print_diagnostics(&source);
        source_close(&source);
        fail(EXIT_BAD_INPUT, "%s does not compile", source.path);
    }
    const char *text = translated(&source, options.mapping);
    source_close(&source);
    fputs(text, output_begin(&output));
    output_commit(&output);
    free(original);
    return 0;
}
