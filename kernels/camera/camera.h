/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The camera's own motion between two frames: a shift, a turn and a zoom, fitted to the flow so
 * that moving objects do not count. It also finds cuts. */
#pragma once

#include "kernels/camera/camera-math.h"
#include "kernels/camera/pair.h"

G_BEGIN_DECLS

typedef struct CuvCameraFit CuvCameraFit;

CuvCameraFit *cuv_camera_fit_new (CuvStream *stream, GError **error);

/* @result is in device memory. A @pair without flow begins a shot. */
void cuv_camera_fit_run (CuvCameraFit *camera, const CuvPair *pair, CuvCameraMotion *result);

void cuv_camera_fit_free (CuvCameraFit *camera);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CuvCameraFit, cuv_camera_fit_free)

G_END_DECLS
