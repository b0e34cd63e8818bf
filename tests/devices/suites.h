/* Each runs one file's tests, and returns how many failed. */
#ifndef ASHLAR_TESTS_DEVICES_SUITES_H
#define ASHLAR_TESTS_DEVICES_SUITES_H

#include "devices/jobs.h"

int schedule_suite(void);
int memory_suite(void);
int array_suite(void);
int special_value_suite(void);
int fault_suite(void);
int integer_suite(void);
int panel_suite(void);

#endif
