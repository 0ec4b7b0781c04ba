/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tests/support/flow.h"

#include <math.h>
#include <string.h>

#include "tests/support/scene.h"

#define UNKNOWN 1e9

const char *const flow_scene_names[FLOW_N_SCENES] = { "RubberWhale", "Grove2", "Hydrangea",
  "Urban2", "Venus", "SintelAlley" };
const char *const flow_large_names[FLOW_N_LARGE] = { "Chairs0", "Chairs1", "Chairs2", "Chairs3",
  "Kitti", "SintelMarket" };

/* Takes @rgb. */
static Picture *
to_gray (Picture *rgb)
{
  CuvImageDesc desc =
      cuv_image_desc (CUV_FORMAT_GRAY8, rgb->image.desc.width, rgb->image.desc.height);
  Picture *gray = scene_render (rgb, &desc);

  picture_free (rgb);
  return gray;
}

FlowScene *
flow_scene_load (const char *folder)
{
  FlowScene *scene = g_new (FlowScene, 1);
  g_autofree char *truth = g_build_filename (folder, "flow.flo", NULL);

  for (int i = 0; i < 2; i++) {
    g_autofree char *path = g_strdup_printf ("%s/frame%d.png", folder, i);

    scene->frames[i] = to_gray (scene_load (path));
  }
  scene->truth = flow_load (truth);
  return scene;
}

FlowScene *
flow_scene_shift (int width, int height, double u, double v)
{
  FlowScene *scene = g_new (FlowScene, 1);
  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_FLOW, width, height);

  for (int i = 0; i < 2; i++)
    scene->frames[i] = to_gray (scene_generate (width, height, i * u, i * v));
  scene->truth = picture_new (&desc);
  for (int y = 0; y < height; y++) {
    for (int x = 0; x < width; x++) {
      gboolean stays = x + u >= 0 && x + u <= width - 1 && y + v >= 0 && y + v <= height - 1;

      picture_set (scene->truth, 0, x, y, stays ? u : UNKNOWN);
      picture_set (scene->truth, 1, x, y, stays ? v : UNKNOWN);
    }
  }
  return scene;
}

void
flow_scene_free (FlowScene *scene)
{
  picture_free (scene->frames[0]);
  picture_free (scene->frames[1]);
  picture_free (scene->truth);
  g_free (scene);
}

Picture *
flow_load (const char *path)
{
  g_autofree char *data = NULL;
  gint32 header[3];
  gsize size;

  if (!g_file_get_contents (path, &data, &size, NULL) || size < sizeof header)
    g_error ("cannot read %s", path);
  memcpy (header, data, sizeof header);

  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_FLOW, header[1], header[2]);
  const gsize row = cuv_plane_row_bytes (&desc, 0);
  g_assert_cmpuint (size, ==, sizeof header + row * desc.height);

  Picture *flow = picture_new (&desc);
  for (int y = 0; y < desc.height; y++)
    memcpy (cuv_plane_row (flow->image.planes[0], y), data + sizeof header + y * row, row);
  return flow;
}

double
flow_error (const Picture *flow, const Picture *truth)
{
  const CuvImageDesc *desc = &truth->image.desc;
  double sum = 0, known = 0;

  g_assert_true (cuv_image_desc_equal (&flow->image.desc, desc));
  for (int y = 0; y < desc->height; y++) {
    const float *a = (const float *) cuv_plane_row (flow->image.planes[0], y);
    const float *b = (const float *) cuv_plane_row (truth->image.planes[0], y);

    for (int i = 0; i < 2 * desc->width; i += 2) {
      if (!isfinite (a[i]) || !isfinite (a[i + 1]))
        return NAN;
      if (fabsf (b[i]) >= UNKNOWN || fabsf (b[i + 1]) >= UNKNOWN)
        continue;
      sum += hypotf (a[i] - b[i], a[i + 1] - b[i + 1]);
      known++;
    }
  }
  return sum / known;
}

typedef struct {
  double confidence, error;
} Rating;

static int
most_confident_first (gconstpointer a, gconstpointer b)
{
  const double x = ((const Rating *) a)->confidence, y = ((const Rating *) b)->confidence;

  return (x < y) - (x > y);
}

double
flow_confident_error (const Picture *flow, const Picture *confidence, const Picture *truth)
{
  g_autoptr (GArray) ratings = g_array_new (FALSE, FALSE, sizeof (Rating));
  double sum = 0;

  for (int y = 0; y < truth->image.desc.height; y++) {
    for (int x = 0; x < truth->image.desc.width; x++) {
      const double u = picture_get (truth, 0, x, y), v = picture_get (truth, 1, x, y);
      const Rating rating = { picture_get (confidence, 0, x, y),
        hypot (picture_get (flow, 0, x, y) - u, picture_get (flow, 1, x, y) - v) };

      if (fabs (u) < UNKNOWN && fabs (v) < UNKNOWN)
        g_array_append_val (ratings, rating);
    }
  }
  g_array_sort (ratings, most_confident_first);

  const guint kept = ratings->len - ratings->len / 10;
  for (guint i = 0; i < kept; i++)
    sum += g_array_index (ratings, Rating, i).error;
  return sum / kept;
}

/* @confidence is optional. */
static Picture *
next (CuvStream *stream, CuvTvl1 *tvl1, const Picture *frame, Picture **confidence)
{
  const CuvImageDesc *size = &frame->image.desc;
  const CuvImageDesc flow = cuv_image_desc (CUV_FORMAT_FLOW, size->width, size->height);
  const CuvImageDesc gray = cuv_image_desc (CUV_FORMAT_GRAY32F, size->width, size->height);
  const gboolean primed = cuv_tvl1_is_primed (tvl1);
  CuvTvl1Output out;
  CuvImage in;
  g_autoptr (CuvBlock) in_block G_GNUC_UNUSED = picture_upload (stream, frame, &in);
  g_autoptr (CuvBlock) flow_block G_GNUC_UNUSED = picture_alloc_poisoned (stream, &flow, &out.flow);
  g_autoptr (CuvBlock) gray_block G_GNUC_UNUSED =
      confidence ? picture_alloc_poisoned (stream, &gray, &out.confidence) : NULL;

  cuv_tvl1_run (tvl1, &in, &out, &out);
  if (confidence)
    *confidence = picture_download (stream, &out.confidence);
  return primed ? picture_download (stream, &out.flow) : NULL;
}

Picture *
flow_next (CuvStream *stream, CuvTvl1 *tvl1, const Picture *frame)
{
  return next (stream, tvl1, frame, NULL);
}

static CuvTvl1 *
new_primed (CuvStream *stream, const CuvTvl1Params *params, const Picture *first)
{
  g_autoptr (GError) error = NULL;
  CuvTvl1 *tvl1 = cuv_tvl1_new (stream, params, &first->image.desc, &error);

  g_assert_no_error (error);
  flow_next (stream, tvl1, first);
  return tvl1;
}

Picture *
flow_between (
    CuvStream *stream, const CuvTvl1Params *params, const Picture *first, const Picture *second)
{
  g_autoptr (CuvTvl1) tvl1 = new_primed (stream, params, first);

  return flow_next (stream, tvl1, second);
}

Picture *
flow_rated (
    CuvStream *stream, const CuvTvl1Params *params, const FlowScene *scene, Picture **confidence)
{
  CuvTvl1Params rating = *params;

  rating.confidence = TRUE;

  g_autoptr (CuvTvl1) tvl1 = new_primed (stream, &rating, scene->frames[0]);
  return next (stream, tvl1, scene->frames[1], confidence);
}

double
flow_scene_error (CuvStream *stream, const CuvTvl1Params *params, const FlowScene *scene)
{
  g_autoptr (Picture) flow = flow_between (stream, params, scene->frames[0], scene->frames[1]);

  return flow_error (flow, scene->truth);
}

void
flow_expose (Picture *frame, double gain)
{
  for (int y = 0; y < frame->image.desc.height; y++) {
    for (int x = 0; x < frame->image.desc.width; x++)
      picture_set (frame, 0, x, y, gain * picture_get (frame, 0, x, y));
  }
}

CuvTvl1Params
flow_fixed_work (CuvTvl1Precision precision)
{
  CuvTvl1Params params = cuv_tvl1_params (CUV_TVL1_QUALITY_OPENCV);

  params.precision = precision;
  params.iterations = 30;
  params.epsilon = 0;
  return params;
}
