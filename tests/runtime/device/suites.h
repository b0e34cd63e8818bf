/* Each runs one file's tests, and returns how many failed. */
#ifndef ASHLAR_TESTS_RUNTIME_DEVICE_SUITES_H
#define ASHLAR_TESTS_RUNTIME_DEVICE_SUITES_H

#include "runtime/device/jobs.h"

int schedule_suite(void);
int memory_suite(void);
int array_suite(void);
int special_value_suite(void);
int batch_suite(void);
int fault_suite(void);
int integer_suite(void);
int panel_suite(void);

#endif
