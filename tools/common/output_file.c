#include "tools/common/output_file.h"

#include "tools/common/failure.h"
#include "tools/common/progress.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

static char temporary[PATH_MAX + 64];
static volatile sig_atomic_t has_temporary;

static void discard_temporary(void)
{
    if (has_temporary)
        unlink(temporary);
    has_temporary = false;
}

/* Dying of the signal stops every phase at once, and tells the shell what happened. */
static void clean_up_and_die(int number)
{
    discard_temporary();
    progress_clear();
    signal(number, SIG_DFL);
    raise(number);
}

/* It then has a cause to report. Unlike SIG_IGN, this does not pass to a program that is run. */
static void let_the_write_fail(int number)
{
    (void)number;
}

void clean_up_on_any_exit(void)
{
    static const int fatal[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXCPU};
    for (size_t k = 0; k < sizeof fatal / sizeof *fatal; k++) {
        struct sigaction action;
        if (sigaction(fatal[k], NULL, &action) == 0 && action.sa_handler != SIG_IGN) {
            action.sa_handler = clean_up_and_die;
            sigaction(fatal[k], &action, NULL);
        }
    }
    if (signal(SIGXFSZ, let_the_write_fail) == SIG_IGN)
        signal(SIGXFSZ, SIG_IGN);
    atexit(discard_temporary);
}

void check_writing(const char *name, bool succeeded)
{
    if (!succeeded)
        fail(EXIT_BAD_INPUT, "%s: cannot write: %s", name, strerror(errno));
}

void make_folder(const char *path)
{
    char part[PATH_MAX];
    for (int length = 1; path[length - 1] && length < PATH_MAX; length++) {
        snprintf(part, sizeof part, "%.*s", length, path);
        if ((!path[length] || path[length] == '/') && mkdir(part, 0777) != 0 && errno != EEXIST)
            fail(EXIT_BAD_INPUT, "%s: cannot make the folder: %s", part, strerror(errno));
    }
}

static int folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash - path) + 1 : 0;
}

static bool names_a_descriptor(const char *path)
{
    return strncmp(path, "/dev/fd/", 8) == 0 || strncmp(path, "/proc/", 6) == 0;
}

/* Not realpath, which refuses a link to a file that is yet to be made. */
static void follow_links(struct output_file *output)
{
    char link[PATH_MAX];
    ssize_t length = 0;
    while (!names_a_descriptor(output->target) &&
           (length = readlink(output->target, link, sizeof link)) > 0) {
        const int kept = link[0] == '/' ? 0 : folder_length(output->target);
        errno = ENAMETOOLONG;
        check_writing(output->name, kept + length < PATH_MAX);
        snprintf(output->target + kept, PATH_MAX - kept, "%.*s", (int)length, link);
    }
}

/* A device such as /dev/null may serve as both without being the same stream. */
static bool is_standard_output(const struct stat *file)
{
    struct stat out;
    return !S_ISCHR(file->st_mode) && fstat(STDOUT_FILENO, &out) == 0 &&
           out.st_dev == file->st_dev && out.st_ino == file->st_ino;
}

void output_prepare(struct output_file *output, const char *path)
{
    *output = (struct output_file){.name = path};
    struct stat file;
    const bool exists = stat(path, &file) == 0;
    check_writing(output->name, exists || (errno == ENOENT && *path));
    if (strcmp(path, "-") == 0 || (exists && is_standard_output(&file))) {
        output->stream = stdout;
        return;
    }
    snprintf(output->target, sizeof output->target, "%s", path);
    follow_links(output);
    if (exists && (!S_ISREG(file.st_mode) || names_a_descriptor(output->target))) {
        output->target[0] = '\0';
        output->stream = fopen(path, "a");
        check_writing(output->name, output->stream != NULL);
        return;
    }
    check_writing(output->name, !exists || access(path, W_OK) == 0);
    fclose(output_begin(output));
    discard_temporary();
}

/* False if the owner or the group cannot be given. Not every file system has modes or ACLs. */
static bool take_attributes(int file, const char *path)
{
    static const char acl_name[] = "system.posix_acl_access";
    static char acl[XATTR_SIZE_MAX];
    struct stat old, made;
    if (stat(path, &old) != 0 || fstat(file, &made) != 0)
        return true;
    const ssize_t acl_bytes = getxattr(path, acl_name, acl, sizeof acl);
    if (acl_bytes > 0)
        fsetxattr(file, acl_name, acl, acl_bytes, 0);
    else
        fremovexattr(file, acl_name); /* the folder's default */
    fchmod(file, old.st_mode & ACCESSPERMS);
    return (old.st_uid == made.st_uid && old.st_gid == made.st_gid) ||
           fchown(file, old.st_uid, old.st_gid) == 0;
}

FILE *output_begin(struct output_file *output)
{
    if (!output->target[0])
        return output->stream;
    /* Named before it is made, unlike with mkstemp, so that no signal falls between the two. */
    snprintf(temporary, sizeof temporary, "%.*s.ashlar-%d-%.0f", folder_length(output->target),
             output->target, (int)getpid(), 1e9 * now());
    has_temporary = true;
    output->stream = fopen(temporary, "w+x");
    has_temporary = output->stream != NULL;
    check_writing(output->name, has_temporary);
    output->overwrites = !take_attributes(fileno(output->stream), output->target);
    return output->stream;
}

/* Room is taken first, and signals wait, so only a crash or a failing disk can leave a part. */
static void overwrite(const struct output_file *output)
{
    const int from = fileno(output->stream), to = open(output->target, O_WRONLY | O_CLOEXEC);
    const off_t size = lseek(from, 0, SEEK_END);
    check_writing(output->name, to >= 0 && size >= 0);
    check_writing(output->name, size == 0 || fallocate(to, FALLOC_FL_KEEP_SIZE, 0, size) == 0 ||
                                    errno == EOPNOTSUPP);
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    for (off_t done = 0; done < size;)
        check_writing(output->name, sendfile(to, from, &done, size - done) > 0);
    check_writing(output->name, ftruncate(to, size) == 0 && fsync(to) == 0 && close(to) == 0);
    sigprocmask(SIG_SETMASK, &before, NULL);
    discard_temporary();
}

void output_commit(struct output_file *output)
{
    check_writing(output->name, !ferror(output->stream) && fflush(output->stream) == 0);
    if (output->overwrites)
        overwrite(output);
    check_writing(output->name, !has_temporary || fsync(fileno(output->stream)) == 0);
    check_writing(output->name, output->stream == stdout || fclose(output->stream) == 0);
    check_writing(output->name, !has_temporary || rename(temporary, output->target) == 0);
    has_temporary = false;
}
