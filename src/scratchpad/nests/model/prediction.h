/* A mapping's cycles, by equations 5.1 to 5.6 of Yang Gao, Automated Scratchpad Mapping and
 * Allocation for Embedded Processors (2014), extended to transfers that overlap computation. */
#ifndef ASHLAR_SCRATCHPAD_NESTS_MODEL_PREDICTION_H
#define ASHLAR_SCRATCHPAD_NESTS_MODEL_PREDICTION_H

#include "scratchpad/nests/model/contention.h"
#include "scratchpad/nests/model/survey.h"

double predict_cycles(const ashlar_chip *chip, const struct survey *survey,
                      const struct estimate *sample, const struct mapping *mapping);

#endif
