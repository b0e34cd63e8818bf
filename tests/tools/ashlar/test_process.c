#include "harness.h"

#include "tools/common/progress.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Enough to fill the buffer that a reader waits for. */
#define COMMENTS "yes % | head -n 30000"

/* A short file for a large matrix, twice the identity. */
static void write_diagonal(const char *path, int n)
{
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fprintf(file, "%s%d %d %d\n", COORDINATE "real general\n", n, n, n);
    for (int i = 1; i <= n; i++)
        fprintf(file, "%d %d 2\n", i, i);
    assert_int_equal(fclose(file), 0);
}

/* Returns the master side of a terminal that commands reach as ./tty. */
static int open_terminal(void)
{
    const int master = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    assert_true(master >= 0 && grantpt(master) == 0 && unlockpt(master) == 0);
    assert_int_equal(symlink(ptsname(master), "tty"), 0);
    return master;
}

/* Reads the terminal until it shows `text`, or is closed or silent. */
static const char *read_until(int master, const char *text)
{
    static char shown[65536];
    shown[0] = '\0';
    struct pollfd input = {master, POLLIN, 0};
    for (size_t length = 0; !strstr(shown, text) && poll(&input, 1, 30000) > 0;) {
        const ssize_t count = read(master, shown + length, sizeof shown - 1 - length);
        if (count <= 0)
            break;
        shown[length += (size_t)count] = '\0';
    }
    return shown;
}

static void assert_stops_cleanly(pid_t process, int signal_number)
{
    const double sent = now();
    kill(process, signal_number);
    assert_int_equal(finish(process), -signal_number);
    assert_true(now() - sent < 2);
    assert_string_equal(read_text("x.mtx"), "old");
    assert_int_equal(hidden_file_size(), -1);
}

static void no_arguments_factor_a_generated_matrix_in_each_way(void **state)
{
    (void)state;
    expect("ashlar", 0, "method     Cholesky\ndevices ");
    assert_contains(read_text("out.txt"), "method     QR\ndevices ");
    assert_contains(read_text("out.txt"), "method     LU\ndevices ");
    assert_true(reported("rate") > 0);
    assert_true(reported("residual") > 0 && reported("residual") < 30);
    assert_string_equal(read_text("err.txt"), "");
}

static void progress_shows_on_a_terminal_alone_and_is_erased(void **state)
{
    (void)state;
    write_diagonal("a.mtx", 1100);
    const int terminal = open_terminal();
    const pid_t process = start("(head -n 9 a.mtx; " COMMENTS
                                "; sleep 1.5; tail -n +10 a.mtx) | ashlar solve - 2>tty");
    const char *shown = read_until(terminal, "the end");
    assert_int_equal(finish(process), 0);
    assert_contains(shown, "\r 93% reading A");
    assert_string_equal(shown + strlen(shown) - 4, "   \r");
    close(terminal);
    expect("(head -n 9 a.mtx; " COMMENTS "; sleep 0.7; tail -n +10 a.mtx) | ashlar solve -", 0,
           "Cholesky");
    assert_string_equal(read_text("err.txt"), "");
}

static void a_signal_stops_the_reading(void **state)
{
    (void)state;
    write_text("x.mtx", "old");
    assert_int_equal(mkfifo("a.mtx", 0600), 0);
    const pid_t process = start("exec ashlar solve a.mtx -o x.mtx");
    const int writer = open("a.mtx", O_WRONLY);
    assert_stops_cleanly(process, SIGINT);
    close(writer);
}

static void a_signal_stops_the_factorization(void **state)
{
    (void)state;
    write_text("x.mtx", "old");
    write_diagonal("a.mtx", 5000);
    const int terminal = open_terminal();
    const pid_t process = start("export ASHLAR_NUM_THREADS=1 ASHLAR_GPUS=none; "
                                "exec ashlar solve a.mtx --method qr -o x.mtx 2>tty");
    assert_contains(read_until(terminal, "% QR"), "% QR");
    assert_stops_cleanly(process, SIGINT);
    close(terminal);
}

static void a_signal_stops_the_writing(void **state)
{
    (void)state;
    struct matrix row = matrix_random(1, 2000, false);
    write_matrix("a.mtx", &row);
    matrix_free(&row);
    write_text("x.mtx", "old");
    const int signals[] = {SIGINT, SIGTERM};
    for (size_t k = 0; k < COUNT(signals); k++) {
        const pid_t process = start("exec ashlar solve a.mtx a.mtx -o x.mtx");
        for (const double deadline = now() + 30; hidden_file_size() <= 0; usleep(1000))
            assert_true(now() < deadline);
        assert_stops_cleanly(process, signals[k]);
    }
}

/* One copy of the larger matrix, 288 MB, would fit. */
static void resource_limits_count_both_copies_of_the_matrix(void **state)
{
    (void)state;
    write_diagonal("large.mtx", 6000);
    expect("ulimit -v 500000; ashlar solve large.mtx", 2, "large.mtx:2: solving with this 6000 x");
    assert_contains(read_text("err.txt"), "ulimit -v");
    expect("ulimit -d 500000; ashlar solve large.mtx", 2, "ulimit -d");
    write_diagonal("small.mtx", 600);
    expect("ulimit -v 500000; ASHLAR_NUM_THREADS=2 ashlar solve small.mtx", 0, "Cholesky");
}

static void an_endless_table_is_refused_at_the_memory_limit(void **state)
{
    (void)state;
    expect("ulimit -d 20000; yes '1 2 3 4' | ashlar solve -", 2, "rows already takes more memory");
    assert_contains(read_text("err.txt"), "ulimit -d");
}

static void info_ends_with_no_room_for_blas_threads(void **state)
{
    (void)state;
    expect("ulimit -v 100000; ashlar info", 0, "BLAS ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(no_arguments_factor_a_generated_matrix_in_each_way),
        SCRATCH_TEST(progress_shows_on_a_terminal_alone_and_is_erased),
        SCRATCH_TEST(a_signal_stops_the_reading),
        SCRATCH_TEST(a_signal_stops_the_factorization),
        SCRATCH_TEST(a_signal_stops_the_writing),
        SCRATCH_TEST(resource_limits_count_both_copies_of_the_matrix),
        SCRATCH_TEST(an_endless_table_is_refused_at_the_memory_limit),
        SCRATCH_TEST(info_ends_with_no_room_for_blas_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
