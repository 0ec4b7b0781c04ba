/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Gaussian, box and median filters, as OpenCV's GaussianBlur(), blur() and medianBlur().
 *
 * Every picture format. Each component is filtered by itself, and subsampled chroma with a kernel
 * that is as much smaller. Medians beyond 5x5 take 8-bit samples only. */
#pragma once

#include "common/device/image.h"

G_BEGIN_DECLS

#define CUV_BLUR_MAX_SIZE 255

typedef enum {
  CUV_BLUR_GAUSSIAN,
  CUV_BLUR_BOX,
  CUV_BLUR_MEDIAN,
} CuvBlurMethod;

typedef struct {
  CuvBlurMethod method;
  int size; /* odd, except for a box. For a Gaussian, 0 follows from sigma */
  double sigma; /* 0 follows from the size */

  /* As adaptiveThreshold() blurs: the edge repeats, and weights are not rounded for 8 bits. */
  gboolean for_threshold;
} CuvBlurParams;

#define CUV_BLUR_DEFAULTS ((CuvBlurParams){ CUV_BLUR_GAUSSIAN, 5 })

typedef struct CuvBlur CuvBlur;

CuvBlur *cuv_blur_new (
    CuvStream *stream, const CuvBlurParams *params, const CuvImageDesc *desc, GError **error);
void cuv_blur_run (CuvBlur *blur, const CuvImage *in, const CuvImage *out);
void cuv_blur_free (CuvBlur *blur);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CuvBlur, cuv_blur_free)

G_END_DECLS
