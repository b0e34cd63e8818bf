/* Each runs one file's tests, and returns how many failed. */
#ifndef ASHLAR_TESTS_API_ROUTINES_SUITES_H
#define ASHLAR_TESTS_API_ROUTINES_SUITES_H

#include "support/ratios.h"
#include "support/setups.h"

int cholesky_suite(void);
int pivot_suite(void);
int solver_suite(void);
int semidefinite_suite(void);
int update_suite(void);
int lu_suite(void);
int qr_suite(void);
int geqp3_suite(void);
int gelsy_suite(void);
int pivoting_suite(void);
int least_squares_suite(void);
int condition_suite(void);
int small_system_suite(void);
int batch_result_suite(void);
int batch_flaw_suite(void);
int batch_thread_suite(void);
int batch_argument_suite(void);
int size_suite(void);
int control_suite(void);

/* Factors A by Cholesky, with NaN in its other triangle, and checks the factor. */
void check_potrf(struct setup s, struct dense a);

/* Factors A by geqrf and with each tree, and checks Q and R. */
void check_geqrf(struct setup s, struct dense a);
void check_tile_qr(struct setup s, ashlar_tree tree, struct dense a);

#endif
