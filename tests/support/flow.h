/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Computing flows, and measuring their errors. */
#pragma once

#include "kernels/tvl1/tvl1.h"
#include "tests/support/picture.h"

G_BEGIN_DECLS

/* Two gray frames, and the true flow between them. */
typedef struct {
  Picture *frames[2];
  Picture *truth;
} FlowScene;

/* The folders under $CUV_TEST_DATA/flow: the Middlebury pairs, and then one from Sintel. */
#define FLOW_N_MIDDLEBURY 5
#define FLOW_N_SCENES 6
extern const char *const flow_scene_names[FLOW_N_SCENES];

/* Those under $CUV_TEST_DATA/flow-large. */
#define FLOW_N_LARGE 6
extern const char *const flow_large_names[FLOW_N_LARGE];

/* From frame0.png, frame1.png and flow.flo in @folder. */
FlowScene *flow_scene_load (const char *folder);

/* A generated texture that moves by (@u, @v). The truth is unknown where it leaves the frame. */
FlowScene *flow_scene_shift (int width, int height, double u, double v);

void flow_scene_free (FlowScene *scene);

/* A Middlebury .flo file. */
Picture *flow_load (const char *path);

/* The mean distance between two flows, over the pixels that @truth knows. NaN if @flow has any. */
double flow_error (const Picture *flow, const Picture *truth);

/* Runs @tvl1, which has one direction, on @frame. NULL if that was its first. */
Picture *flow_next (CuvStream *stream, CuvTvl1 *tvl1, const Picture *frame);

/* The flow of a new operator that sees only these two frames. */
Picture *flow_between (
    CuvStream *stream, const CuvTvl1Params *params, const Picture *first, const Picture *second);

/* flow_error() of flow_between() the frames of @scene. */
double flow_scene_error (CuvStream *stream, const CuvTvl1Params *params, const FlowScene *scene);

/* The same flow as flow_between() gives, with its confidence. */
Picture *flow_rated (
    CuvStream *stream, const CuvTvl1Params *params, const FlowScene *scene, Picture **confidence);

/* flow_error() without the tenth of the known pixels that have the least confidence. */
double flow_confident_error (const Picture *flow, const Picture *confidence, const Picture *truth);

/* Multiplies the brightness of a gray picture, as a change of exposure does. */
void flow_expose (Picture *frame, double gain);

/* OpenCV's defaults, but with 30 iterations that never end early. */
CuvTvl1Params flow_fixed_work (CuvTvl1Precision precision);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FlowScene, flow_scene_free)

G_END_DECLS
