/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Who gets the names cudaupload and cudadownload: upstream's nvcodec plugin, or we. */
#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

/* Whether nvcodec registers them on this machine. Makes the registry rescan @plugin when nvcodec's
 * file changes. */
gboolean cuv_nvcodec_takes_names (GstPlugin *plugin);

G_END_DECLS
