/* `ashlar scale`: its steps, its CSV and its plots. */
#include "tools/ashlar/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Cuts the quoted machine off each row, and then keeps some columns: mode is the second. */
#define COLUMNS(list, file) "sed 's/^\".*\"//' " file " | cut -d, -f" list
#define RELEASED_CSV SOURCE_FOLDER "/tests/tools/ashlar/scaling-0.1.0.csv"
#define HEADER "machine,mode,routine,cores,gpus,n,gflops,gflops_min,gflops_max,gflops_bound\n"
#define IS_PNG(file) "head -c 4 " file " | grep -q PNG"

static const char clean[] = HEADER "\"A, \"\"big\"\" one\",weak,dpotrf,1,0,100,10.5,10,11,12\n"
                                   "\"A, \"\"big\"\" one\",weak,dpotrf,2,0,141,20.5,20,21,24\n";

static void strong_scaling_keeps_n(void **state)
{
    (void)state;
    expect("ashlar scale strong --allow-busy --quick -n 300,400 --method qr --precision c -o a/b",
           0, "efficiency");
    expect(COLUMNS("2-6", "a/b/strong.csv") " && " IS_PNG("a/b/strong.png"), 0,
           "strong,cgeqrf,1,0,300\nstrong,cgeqrf,2,0,300\nstrong,cgeqrf,3,0,300\n"
           "strong,cgeqrf,1,0,400\n");

    /* Efficiency is the speed-up over the cores, the rate is within its spread, and it is flops
     * over time. */
    expect(COLUMNS("1-", "a/b/strong.csv") " | awk -F, 'NR > 1 { if ($4 == 1) one = $11; "
                                           "good += ($16 - $11 / one / $4)^2 < 1e-6 && "
                                           "$12 <= $11 && $11 <= $13 && $17 >= 1 && $18 > 0 && "
                                           "($10 * $11 * 1e9 / (16 / 3 * $6^3) - 1)^2 < 1e-6 } "
                                           "END { print good \" good\" }'",
           0, "6 good");
}

static void a_study_has_every_factorization_unless_it_names_some(void **state)
{
    (void)state;
#define STUDY(method)                                                        \
    "ashlar scale strong --allow-busy --quick -n 100 --cores 1 -o . " method \
    " >/dev/null && " COLUMNS("3", "strong.csv") " | xargs && " IS_PNG("strong.png")
    expect(STUDY(""), 0, "routine dpotrf dgeqrf dgetrf\n");
    expect(STUDY("--method lu"), 0, "routine dgetrf\n");
    expect(COLUMNS("1-", "strong.csv") " | awk -F, 'END { print ($14 > 0 && "
                                       "($10 * $11 * 1e9 / (2 / 3 * $6^3) - 1)^2 < 1e-6) }'",
           0, "1");
}

static void weak_scaling_keeps_the_memory_for_each_resource(void **state)
{
    (void)state;
#ifdef SIMULATOR
    expect("ASHLAR_CUDA_PLUGIN='" SIMULATOR "' ASHLAR_SIM_GPUS=2 ASHLAR_GPUS=all "
           "ashlar scale weak --allow-busy --quick -n 100 --gpu-size 200 --cores 1,3 --method "
           "cholesky -o .",
           0, "GPU 1: ");
    expect(COLUMNS("3-6", "weak.csv"), 0,
           "dpotrf,1,0,100\ndpotrf,3,0,173\ndpotrf,3,1,265\ndpotrf,3,2,332\n");
    expect(COLUMNS("22-", "weak.csv") " | awk -F, 'END { printf \"%.2f\", $1 + $2 + $3 }'", 0,
           "1.00");
#else
    expect("ashlar scale weak --allow-busy --quick -n 100 --cores 1,3 --method cholesky -o .", 0,
           "");
    expect(COLUMNS("3-6", "weak.csv"), 0, "dpotrf,1,0,100\ndpotrf,3,0,173\n");
#endif
}

static void a_busy_core_is_refused(void **state)
{
    (void)state;
    expect_beside_a_busy_program("ashlar scale strong --quick -n 300 --cores 1 -o .", 2,
                                 "other programs keep");
    assert_int_equal(access("strong.csv", F_OK), -1);
}

static void a_label_stays_text_and_the_rows_outlive_a_missing_gnuplot(void **state)
{
    (void)state;
    setenv("LABEL", "=1+1 \"q\" `touch ran`'; system('touch ran') # @x\\", 1);
    expect(
        "a=$(command -v ashlar); PATH=/absent $a scale strong --allow-busy --quick -n 50 --cores 1 "
        "--label \"$LABEL\" -o .",
        2, "cannot run gnuplot");
    assert_contains(read_text("strong.csv"), "\n\"'=1+1 \"\"q\"\" `touch ran`");
    expect(
        "cp strong.csv '<touch ran'; ashlar scale plot strong.csv '<touch ran' -o p.png && " IS_PNG(
            "p.png"),
        0, "");
    assert_int_equal(access("ran", F_OK), -1);
    assert_int_equal(hidden_file_size(), -1);
}

/* The text of an SVG can be read back. */
static void a_label_is_drawn_as_it_was_given(void **state)
{
    (void)state;
    static const char *const labels[] = {"'90s box", "''", "a'", "\\047 \\n1 `b` @c $d; #e_f^g",
                                         "Zürich 7"};
    for (size_t k = 0; k < COUNT(labels); k++) {
        setenv("LABEL", labels[k], 1);
        expect("(head -1 '" RELEASED_CSV "' | cut -d, -f1-6,11-14; "
               "printf '%s,weak,dpotrf,1,0,9,2,1,3,4\\n' \"$LABEL\" | sed 's/^\\x27\\x27/\\x27&/') "
               ">l.csv; "
               "ashlar scale plot l.csv -o p.svg && grep -F \"; $LABEL<\" p.svg",
               0, "");
    }
    expect("iconv -f UTF-8 -t LATIN1 l.csv >old.csv; ashlar scale plot old.csv -o old.svg && cmp "
           "p.svg old.svg",
           0, "");
    expect("sed -i 's/^Z[^,]*/<b>\\&/' l.csv; ashlar scale plot l.csv -o p.svg && grep Weak p.svg",
           0, "; &lt;b>&amp;<");
}

/* With cat for gnuplot, the plot is its script. A point there is its count of cores or GPUs, its
 * median, slowest and fastest values, and its ideal. */
static void expect_script(const char *paths, const char *filter, const char *text)
{
    char line[1024];
    write_text("gnuplot", "#!/bin/sh\nexec cat\n");
    snprintf(line, sizeof line, "chmod +x gnuplot; PATH=$PWD:$PATH ashlar scale plot %s -o - | %s",
             paths, filter);
    expect(line, 0, text);
}

/* Each of a chart's three panels has a named curve's points twice. */
#define COUNT_POINTS "echo \"($(grep -c '^[0-9]'))\""

/* Each routine has two rows for its cores, and three for its GPUs. */
static void the_csv_of_the_first_release_opens_whole(void **state)
{
    (void)state;
    expect_script("'" RELEASED_CSV "'", COUNT_POINTS, "(60)");
    expect("ashlar scale plot '" RELEASED_CSV "' -o p.png && " IS_PNG("p.png"), 0, "");
}

static void a_plot_has_the_format_that_its_name_says(void **state)
{
    (void)state;
    write_text("a.csv", clean);
    expect("ashlar scale plot a.csv -o s.pdf && head -c 5 s.pdf && tail -1 s.pdf", 0, "%PDF-%%EOF");
    expect("ashlar scale plot a.csv -o s.1.SVG && grep -c '^</*svg' s.1.SVG", 0, "2");
    expect("mkdir a.pdf; ashlar scale plot a.csv -o a.pdf/s && " IS_PNG("a.pdf/s"), 0, "");
    expect("ashlar scale plot a.csv -o - >piped && " IS_PNG("piped"), 0, "");
    expect("ashlar scale plot a.csv -o s.jpg", 2, "names the PNG, PDF or SVG file");
    assert_int_equal(access("s.jpg", F_OK), -1);
}

static void a_plot_shows_speed_up_and_efficiency_against_their_ideals(void **state)
{
    (void)state;
    write_text("a.csv", HEADER "m,strong,dpotrf,8,1,900,240,240,240,400\n"
                               "m,strong,dpotrf,8,0,900,60,50,70,100\n"
                               "m,strong,dpotrf,1,0,900,10,10,10,12.5\n");
    expect_script("a.csv", "grep '^[0-9]' | awk '!seen[$0]++'",
                  "1 1 1 1 1\n8 6 5 7 8\n"
                  "1 100 100 100 100\n8 75 62.5 87.5 100\n"
                  "1 10 10 10 12.5\n8 60 50 70 100\n"
                  "0 1 0.833333 1.16667 1\n1 4 4 4 4\n"
                  "0 75 62.5 87.5 100\n1 75 75 75 100\n"
                  "0 60 50 70 100\n1 240 240 240 400\n");
    write_text("a.csv",
               HEADER "m,weak,dpotrf,4,0,200,40,40,40,50\nm,weak,dpotrf,8,0,283,60,60,60,100\n");
    expect_script("a.csv", "grep '^[0-9]'", "4 4 4 4 4\n8 6 6 6 8\n");
}

static void the_efficiency_of_a_plot_is_that_of_the_table(void **state)
{
    (void)state;
    expect(COLUMNS("16", "'" RELEASED_CSV "'") " | awk 'NR > 1 { printf \"%.1f\\n\", 100 * $1 }' "
                                               "| sort -u >table",
           0, "");
    expect_script("'" RELEASED_CSV "'",
                  "awk '/^[0-9]/ && $5 == 100 { printf \"%.1f\\n\", $2 }' | sort -u | cmp - table",
                  "");
}

static void expect_axis(const char *cores, const char *commands)
{
    setenv("CORES", cores, 1);
    write_text("a.csv", HEADER);
    expect("for c in $(eval $CORES); do echo m,strong,dpotrf,$c,0,9,2,1,3,4; done >>a.csv", 0, "");
    expect_script("a.csv", "grep 'logscale x' | sed 's/ set xrange[^;]*;//'", commands);
    expect("ashlar scale plot a.csv -o a.svg 2>&1 | wc -c; grep -o '>Speed-up' a.svg", 0,
           "0\n>Speed-up");
}

static void ticks_are_at_measured_counts_that_have_room(void **state)
{
    (void)state;
    expect_axis("echo 1", "unset logscale x; set xtics (1)");
    expect_axis("seq 3", "unset logscale x; set xtics (3, 1, 2)");
    expect_axis("echo 1 6 24 96", "set logscale x; set xtics (96, 1, 6, 24)");
    expect_axis("seq 192", "set logscale x; set xtics (192, 1, 2, 4, 8, 16, 32, 64)");
}

static void the_key_names_what_tells_curves_apart(void **state)
{
    (void)state;
    write_text("a.csv", HEADER "m,strong,dpotrf,1,0,900,2,1,3,4\nm,strong,dpotrf,1,0,80,2,1,3,4\n");
#define TEXTS(files)           \
    "ashlar scale plot " files \
    " -o a.svg && grep -o '>[^<]*n = [^<]*<\\|>Strong[^<]*<' a.svg | sort -u | xargs"
    expect(TEXTS("a.csv"), 0, ">Strong scaling, dpotrf; m< >n = 80< >n = 900<\n");
    expect("cp a.csv b.csv; " TEXTS("a.csv b.csv"), 0,
           ">n = 80; a.csv< >n = 80; b.csv< >n = 900; a.csv<");
    expect("sed -i s/potrf/getrf/ b.csv; " TEXTS("a.csv a.csv b.csv b.csv"), 0,
           ">Strong scaling, dgetrf; m< >Strong scaling, dpotrf; m<");
}

static void input_is_read_up_to_the_stated_limits(void **state)
{
    (void)state;
    write_text("a.csv", clean);
    expect("seq 9998 | sed 's/$/,weak,dpotrf,1,0,9,2,1,3,4/' >>a.csv", 0, "");
    expect_script("a.csv", COUNT_POINTS, "(30072)"); /* 24 curves are named */
    expect("ashlar scale plot a.csv -o a.svg && grep -o '>[0-9]* more<' a.svg", 0, ">9975 more<");
    expect("(cat a.csv; tail -1 a.csv) >b.csv; ashlar scale plot b.csv -o p.png", 2,
           "at most 10000 rows");
    expect("ashlar scale plot /dev/zero -o p.png", 2, "a zero byte");
    expect("yes '' | ashlar scale plot /dev/stdin -o p.png", 2, "over the limit of 32 MiB");
}

static void a_spreadsheets_copy_gives_the_same_plot(void **state)
{
    (void)state;
    write_text("clean.csv", clean);
    write_text("saved.csv",
               "\xef\xbb\xbfn;Machine; mode ;routine;cores;gpus;gflops;gflops_min;gflops_max;"
               "gflops_bound;note\r\n"
               "100;\"A, \"\"big\"\" one\";weak;dpotrf;1;0;10,5;10;11;12;\r\n;;;\r\n\r\n"
               "141;\"A, \"\"big\"\" one\"; weak ;dpotrf;2;0;20,5;20;21;24;\"two\nlines\"");
    expect(
        "ashlar scale plot clean.csv -o 1.png && ashlar scale plot saved.csv -o 2.png && "
        "sed s/big/small/ clean.csv >other.csv && ashlar scale plot clean.csv other.csv -o 3.png "
        "&& cmp 1.png 2.png && ! cmp -s 1.png 3.png",
        0, "");
    expect(
        "tr '\\n' '\\r' <clean.csv >cr.csv; ashlar scale plot cr.csv -o 4.png && cmp 1.png 4.png",
        0, "");
    expect(
        "tr ';' '\\t' <saved.csv >tabs.csv; ashlar scale plot tabs.csv -o 5.png && cmp 1.png 5.png",
        0, "");
    expect("sed s/20.5/fast/ cr.csv >b.csv; ashlar scale plot b.csv -o 4.png", 2,
           "b.csv:3: gflops");
}

static void bad_input_is_named_and_touches_no_file(void **state)
{
    (void)state;
    write_text("strong.csv", clean);
    write_text("p.png", "old");
    expect("sed s/20.5/fast/ strong.csv >b.csv; ashlar scale plot b.csv -o p.png", 2,
           "b.csv:3: gflops is 'fast'");
    expect("head -c 110 strong.csv >b.csv; ashlar scale plot b.csv -o p.png", 2,
           "b.csv:2: there are");
    expect("sed s/20.5/0/ strong.csv >b.csv; ashlar scale plot b.csv -o p.png", 2,
           "0 for its cores or for a rate");
    expect("echo a,b >b.csv; ashlar scale plot b.csv -o p.png", 2, "no column 'gflops'");
    expect("ashlar scale plot strong.csv -o strong.csv", 2, "names the PNG");
    expect("ashlar scale strong", 2, "-o must say");
    expect("ashlar scale medium -o .", 2, "'medium' is not");
    expect("ashlar scale strong -o . --cores 4", 2, "the job has 3");
    expect("ashlar scale strong -o . --gpus 1", 2, "the job has 0");
    expect("ashlar scale strong -o . --repeats 1x", 2, "--repeats is '1x'");
    if (!ASHLAR_SANITIZED) /* a sanitizer cannot start under the limit */
        expect("ulimit -v 4000000; ashlar scale strong -o . -n 50000", 2, "the job's memory holds");
    assert_string_equal(read_text("strong.csv"), clean);
    assert_string_equal(read_text("p.png"), "old");
}

int main(void)
{
    setenv("ASHLAR_GPUS", "none", 1);
    setenv("ASHLAR_NUM_THREADS", "3", 1);
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(strong_scaling_keeps_n),
        SCRATCH_TEST(a_study_has_every_factorization_unless_it_names_some),
        SCRATCH_TEST(weak_scaling_keeps_the_memory_for_each_resource),
        SCRATCH_TEST(a_busy_core_is_refused),
        SCRATCH_TEST(a_label_stays_text_and_the_rows_outlive_a_missing_gnuplot),
        SCRATCH_TEST(a_label_is_drawn_as_it_was_given),
        SCRATCH_TEST(the_csv_of_the_first_release_opens_whole),
        SCRATCH_TEST(a_plot_has_the_format_that_its_name_says),
        SCRATCH_TEST(a_plot_shows_speed_up_and_efficiency_against_their_ideals),
        SCRATCH_TEST(the_efficiency_of_a_plot_is_that_of_the_table),
        SCRATCH_TEST(ticks_are_at_measured_counts_that_have_room),
        SCRATCH_TEST(the_key_names_what_tells_curves_apart),
        SCRATCH_TEST(input_is_read_up_to_the_stated_limits),
        SCRATCH_TEST(a_spreadsheets_copy_gives_the_same_plot),
        SCRATCH_TEST(bad_input_is_named_and_touches_no_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
