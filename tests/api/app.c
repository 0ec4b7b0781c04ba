/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tests/api/app.h"

#include "common/device/foreign.h"

gpointer
app_stream (void)
{
  return cuv_stream_cuda_stream (test_stream ());
}

CuvSource *
app_source_new (int device_id, const CuvImageDesc *desc)
{
  g_autoptr (GstCaps) caps = harness_caps (desc);
  g_autoptr (GError) error = NULL;
  CuvSource *source = cuv_source_new (device_id, caps, &error);

  g_assert_no_error (error);
  return source;
}

static void
count_release (gpointer releases)
{
  g_atomic_int_inc ((int *) releases);
}

GstBuffer *
app_wrap (CuvSource *source, const CuvImage *image, gpointer stream, int *releases, GError **error)
{
  gpointer planes[CUV_MAX_PLANES];
  int pitches[CUV_MAX_PLANES];

  for (int p = 0; p < CUV_MAX_PLANES; p++) {
    planes[p] = image->planes[p].data;
    pitches[p] = image->planes[p].pitch;
  }
  return cuv_source_wrap (source, planes, pitches, image->desc.format->n_planes, stream,
      count_release, releases, error);
}

void
app_await_releases (const int *releases, int count)
{
  for (int ms = 0; ms < 10000 && g_atomic_int_get (releases) < count; ms++)
    g_usleep (1000);
  g_assert_cmpint (g_atomic_int_get (releases), ==, count);
}

CuvImage
app_image (CuvFrame *frame, const CuvImageDesc *desc)
{
  CuvImage image = { *desc };

  g_assert_cmpstr (cuv_frame_get_format (frame), ==, desc->format->name);
  g_assert_cmpint (cuv_frame_get_width (frame), ==, desc->width);
  g_assert_cmpint (cuv_frame_get_height (frame), ==, desc->height);
  g_assert_cmpint (cuv_frame_get_n_planes (frame), ==, desc->format->n_planes);

  for (int p = 0; p < desc->format->n_planes; p++) {
    int row_bytes, rows;

    cuv_frame_get_plane_size (frame, p, &row_bytes, &rows);
    g_assert_cmpint (row_bytes, ==, cuv_plane_row_bytes (desc, p));
    g_assert_cmpint (rows, ==, cuv_plane_rows (desc, p));
    image.planes[p] = (CuvPlane){ cuv_frame_get_data (frame, p), cuv_frame_get_pitch (frame, p) };
  }
  return image;
}
