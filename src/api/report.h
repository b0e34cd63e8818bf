/* What is told of a call once it has ended: statistics, times, its span in a trace, and the verbose
 * line. */
#ifndef ASHLAR_API_REPORT_H
#define ASHLAR_API_REPORT_H

#include "api/call.h"

/* Starts the call's clock, if anything will read it. */
void report_begin(struct call *call);

/* For a graph of the call. */
struct timeline report_timeline(struct call *call);

void report_end(struct call *call);

#endif
