/* The tasks that move a block between its home and a GPU. Pinning the caller's array would take
 * longer than factoring it, so host cores copy through pinned buffers, and transpose or clip to a
 * triangle on the way.
 *
 *     up:    home -> STAGE -> staging ring -> UPLOAD -> strip
 *     down:  strip -> DOWNLOAD -> landing buffer -> ACCEPT -> COMMIT -> home
 *
 * A column is accepted once it has arrived whole, and in the order of submission. After a fault no
 * more are. So the home never holds half a download, or a column that was computed from one which
 * was lost. direct_copies.h has the shorter ways. */
#ifndef ASHLAR_RUNTIME_DEVICE_TRANSFERS_H
#define ASHLAR_RUNTIME_DEVICE_TRANSFERS_H

#include "runtime/device/strips.h"

/* A whole tile column, and perhaps its companion. */
struct shipment {
    int count;
    struct device_block parts[2];
};

void transfers_lay_out_host(struct fleet *fleet, struct carver *host);
void transfers_lay_out_pinned(struct fleet *fleet, int place, struct carver *pinned);

/* In a triangular matrix, the block starts on the diagonal or lies wholly below it. */
void submit_upload(struct fleet *fleet, struct device_block d);
void submit_download(struct fleet *fleet, const struct shipment *shipment);

#endif
