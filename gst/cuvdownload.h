/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "gst/cuvfilter.h"

G_BEGIN_DECLS

#define CUV_TYPE_DOWNLOAD (cuv_download_get_type ())
G_DECLARE_FINAL_TYPE (CuvDownload, cuv_download, CUV, DOWNLOAD, CuvFilter)

G_END_DECLS
