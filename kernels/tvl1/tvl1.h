/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Dense optical flow by TV-L1 (Zach, Pock and Bischof), between each frame and the one before. */
#pragma once

#include "common/device/image.h"

G_BEGIN_DECLS

#define CUV_TVL1_MAX_SCALES 64

typedef enum {
  CUV_TVL1_QUALITY_FAST,
  CUV_TVL1_QUALITY_BALANCED,
  CUV_TVL1_QUALITY_ACCURATE,
  CUV_TVL1_QUALITY_OPENCV,
} CuvTvl1Quality;

typedef enum {
  CUV_TVL1_PRECISION_AUTO,
  CUV_TVL1_PRECISION_SINGLE,
  CUV_TVL1_PRECISION_HALF, /* single on the CPU */
} CuvTvl1Precision;

typedef enum {
  CUV_TVL1_FORWARD,
  CUV_TVL1_BACKWARD,
  CUV_TVL1_BOTH,
} CuvTvl1Direction;

static inline gboolean
cuv_tvl1_direction_has (CuvTvl1Direction directions, CuvTvl1Direction one)
{
  return directions == one || directions == CUV_TVL1_BOTH;
}

/* The names and units are OpenCV's. Intensities run from 0 to 255 in every format. */
typedef struct {
  CuvTvl1Quality quality; /* chooses the filters and derivatives */
  CuvTvl1Precision precision;
  CuvTvl1Direction direction;
  double tau; /* the time step */
  double lambda; /* the weight of the pictures against smoothness */
  double theta; /* the coupling between the two */
  int scales; /* the most pyramid levels; 0 for as many as the size allows */
  double scale_step; /* the size of a level over that of the next finer one */
  int warps; /* for each level */
  int iterations; /* for each warp */
  double epsilon; /* a warp ends early at this RMS change, in pixels an iteration; 0 for never */
  double downscale; /* the frame's size over that of the finest level */
  gboolean warm_start; /* begin from the last flow, wherever that fits the pictures better */
} CuvTvl1Params;

CuvTvl1Params cuv_tvl1_params (CuvTvl1Quality quality);

typedef struct CuvTvl1 CuvTvl1;

CuvTvl1 *cuv_tvl1_new (
    CuvStream *stream, const CuvTvl1Params *params, const CuvImageDesc *desc, GError **error);
void cuv_tvl1_free (CuvTvl1 *tvl1);

/* Whether there is a previous frame, so that the next run gives flow. */
gboolean cuv_tvl1_is_primed (const CuvTvl1 *tvl1);

/* Takes in @frame and, if primed, writes the flows that the direction asks for. They are
 * CUV_FORMAT_FLOW images of the frame's size; one that is not written may be NULL.
 *
 *     frame (x + forward) = previous (x)        previous (x + backward) = frame (x) */
void cuv_tvl1_run (
    CuvTvl1 *tvl1, const CuvImage *frame, const CuvImage *forward, const CuvImage *backward);

/* Forgets the previous frame and flow. */
void cuv_tvl1_restart (CuvTvl1 *tvl1);

/* Takes over the previous frame of @old, on the same stream, if it has one of the same size. */
void cuv_tvl1_continue (CuvTvl1 *tvl1, const CuvTvl1 *old);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CuvTvl1, cuv_tvl1_free)

G_END_DECLS
