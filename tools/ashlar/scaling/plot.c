#include "tools/ashlar/scaling/plot.h"

#include "tools/common/failure.h"

#include <errno.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

void picture_prepare(struct picture *picture, const char *path)
{
    static const char *const extensions[PICTURE_FORMATS] = {
        [PICTURE_PNG] = ".png", [PICTURE_PDF] = ".pdf", [PICTURE_SVG] = ".svg"};
    const char *extension = strrchr(basename(path), '.');
    picture->format = PICTURE_PNG;
    while (extension && strcasecmp(extension, extensions[picture->format]) != 0)
        if (++picture->format == PICTURE_FORMATS)
            fail(EXIT_BAD_INPUT, "-o is '%s', but names the PNG, PDF or SVG file to write", path);
    output_prepare(&picture->file, path);
}

void plot_scaling(char *const *paths, struct picture *picture)
{
    struct output_file *output = &picture->file;
    struct figure figure;
    figure_read(paths, &figure);
    FILE *script = tmpfile();
    if (script)
        write_script(script, &figure, picture->format);
    figure_free(&figure);
    if (!script || fseek(script, 0, SEEK_SET) != 0)
        fail(EXIT_BAD_INPUT, "cannot write gnuplot's script: %s", strerror(errno));

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(script), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(output_begin(output)), STDOUT_FILENO);
    pid_t gnuplot;
    int status = 0;
    const int error = posix_spawnp(&gnuplot, "gnuplot", &actions, NULL,
                                   (char *[]){"gnuplot", "--default-settings", NULL}, environ);
    if (error)
        fail(EXIT_BAD_INPUT, "cannot run gnuplot: %s; install it, and then see 'ashlar scale plot'",
             strerror(error));
    if (waitpid(gnuplot, &status, 0) != gnuplot || status != 0)
        fail(EXIT_BAD_INPUT, "%s: gnuplot failed", output->name);
    posix_spawn_file_actions_destroy(&actions);
    fclose(script);
    output_commit(output);
}
