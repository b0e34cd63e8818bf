#include "harness.h"

#include <unistd.h>

static const char solution[] = ARRAY "real general\n1 1\n1\n";

static void write_problem(void)
{
    write_text("a.mtx", ARRAY "real general\n1 1\n4\n");
    write_text("x.mtx", "old");
}

static void x_replaces_the_old_file_and_keeps_its_mode(void **state)
{
    (void)state;
    write_problem();
    expect("chmod 604 x.mtx; ashlar solve a.mtx -o x.mtx && ls -l x.mtx", 0, "-rw----r--");
    assert_string_equal(read_text("x.mtx"), solution);
    expect("umask 027; ashlar solve a.mtx -o new.mtx && ls -l new.mtx", 0, "-rw-r-----");
    assert_int_equal(hidden_file_size(), -1);
}

static void an_unwritable_output_is_found_before_any_reading(void **state)
{
    (void)state;
    expect("ashlar solve absent.mtx -o no/x.mtx", 2, "no/x.mtx: cannot write: No such file");
    expect("ashlar solve absent.mtx -o .", 2, ".: cannot write: Is a directory");
    expect("ashlar solve absent.mtx -o ''", 2, "cannot write");
    expect("ln -s loop loop; ashlar solve absent.mtx -o loop", 2, "loop: cannot write");
    if (geteuid() != 0)
        expect("touch x; chmod 444 x; ashlar solve absent.mtx -o x", 2, "Permission denied");
}

static void a_link_is_written_through(void **state)
{
    (void)state;
    write_problem();
    expect("mkdir d; ln -s ../x.mtx d/link; ashlar solve a.mtx -o d/link && test -h d/link", 0, "");
    assert_string_equal(read_text("x.mtx"), solution);
    expect("ln -s new d/dangling; ashlar solve a.mtx -o d/dangling && test -h d/dangling", 0, "");
    assert_string_equal(read_text("d/new"), solution);
}

static void standard_output_gets_x_alone(void **state)
{
    (void)state;
    write_problem();
    static const char *const lines[] = {"ashlar solve a.mtx -o -",
                                        "ashlar solve a.mtx -o /dev/stdout",
                                        "ashlar solve a.mtx -o /dev/stdout | cat"};
    for (size_t k = 0; k < COUNT(lines); k++) {
        expect(lines[k], 0, "");
        assert_string_equal(read_text("out.txt"), solution);
        assert_contains(read_text("err.txt"), "method     Cholesky");
    }
}

static void pipes_devices_and_descriptors_stay_what_they_are(void **state)
{
    (void)state;
    write_problem();
    expect("mkfifo p; cat p >copy & ashlar solve a.mtx -o p && wait && test -p p", 0, "method");
    assert_string_equal(read_text("copy"), solution);
    expect("ashlar solve a.mtx -o /dev/fd/3 3>>x.mtx", 0, "method");
    assert_contains(read_text("x.mtx"), "old" ARRAY);
    expect("ashlar solve a.mtx -o /dev/full", 2, "/dev/full: cannot write: No space left");
}

static void a_failed_write_leaves_the_old_file_and_no_other(void **state)
{
    (void)state;
    write_problem();
    write_text("b.mtx", COORDINATE "real general\n1 20000 0\n");
    expect("ulimit -f 8; ashlar solve a.mtx b.mtx -o x.mtx", 2, "x.mtx: cannot write: File too");
    assert_string_equal(read_text("x.mtx"), "old");
    assert_int_equal(hidden_file_size(), -1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(x_replaces_the_old_file_and_keeps_its_mode),
        SCRATCH_TEST(an_unwritable_output_is_found_before_any_reading),
        SCRATCH_TEST(a_link_is_written_through),
        SCRATCH_TEST(standard_output_gets_x_alone),
        SCRATCH_TEST(pipes_devices_and_descriptors_stay_what_they_are),
        SCRATCH_TEST(a_failed_write_leaves_the_old_file_and_no_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
