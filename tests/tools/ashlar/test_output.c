#include "harness.h"

#include <sys/xattr.h>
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

/* Without the right to give files away, root stands for any user who may write another's file. */
static void anothers_file_keeps_its_owner_and_group(void **state)
{
    (void)state;
    static const char *const lines[] = {
        "ashlar solve a.mtx -o x.mtx",
        "setpriv --bounding-set -chown --inh-caps -chown ashlar solve a.mtx -o x.mtx"};
    write_problem();
    if (chown("x.mtx", 1234, 5678) != 0)
        skip();
    for (size_t k = 0; k < COUNT(lines); k++) {
        expect("seq 100 >x.mtx; chmod 660 x.mtx", 0, "");
        expect(lines[k], 0, "");
        expect("stat -c '%u:%g %a' x.mtx", 0, "1234:5678 660");
        assert_string_equal(read_text("x.mtx"), solution);
        assert_int_equal(hidden_file_size(), -1);
    }
}

/* As Linux stores user::rw- user:1234:rw- group::--- mask::rw- other::---. The mode alone would
 * give the mask's rights to the group. */
static void a_file_keeps_its_access_control_list(void **state)
{
    (void)state;
    static const char name[] = "system.posix_acl_access";
    const uint32_t acl[] = {2, 0x60001, -1U, 0x60002, 1234, 0x4, -1U, 0x60010, -1U, 0x20, -1U};
    uint32_t after[COUNT(acl)];
    write_problem();
    if (setxattr("x.mtx", name, acl, sizeof acl, 0) != 0)
        skip();
    expect("ashlar solve a.mtx -o x.mtx", 0, "");
    assert_int_equal(getxattr("x.mtx", name, after, sizeof after), sizeof acl);
    assert_memory_equal(after, acl, sizeof acl);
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

static void x_has_the_format_that_its_name_says(void **state)
{
    (void)state;
    write_text("a.txt", "2\n");
    write_text("b.txt", "1 4\n");
#define SOLVE "ashlar solve a.txt b.txt -o "
    expect(SOLVE "x.CSV && cat x.CSV", 0, "\n0.5,2.0\n");
    expect(SOLVE "x.tsv && cat x.tsv", 0, "\n0.5\t2.0\n");
    expect(SOLVE "x.v2.txt.gz && zcat x.v2.txt.gz", 0, "\n0.5 2.0\n");
    expect(SOLVE "x.npy && head -c 6 x.npy", 0, "\n\x93NUMPY");
    expect("mkdir d.csv; " SOLVE "d.csv/x && cat d.csv/x", 0, ARRAY);
    expect(SOLVE "x.gz && zcat x.gz", 0, ARRAY);
    expect("ln -s /dev/null null.out; " SOLVE "null.out", 0, "method");
    write_text("x.xlsx", "old");
    expect("ashlar solve absent -o x.xlsx", 2, "x.xlsx: cannot write that format");
    expect("ashlar solve absent -o x.npz.gz", 2, "x.npz.gz: cannot write that format");
    assert_string_equal(read_text("x.xlsx"), "old");
    assert_int_equal(access("x.npz.gz", F_OK), -1);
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
        SCRATCH_TEST(anothers_file_keeps_its_owner_and_group),
        SCRATCH_TEST(a_file_keeps_its_access_control_list),
        SCRATCH_TEST(an_unwritable_output_is_found_before_any_reading),
        SCRATCH_TEST(x_has_the_format_that_its_name_says),
        SCRATCH_TEST(a_link_is_written_through),
        SCRATCH_TEST(standard_output_gets_x_alone),
        SCRATCH_TEST(pipes_devices_and_descriptors_stay_what_they_are),
        SCRATCH_TEST(a_failed_write_leaves_the_old_file_and_no_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
