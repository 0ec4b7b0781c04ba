/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/deinterlace/deinterlace.h"

#include "kernels/deinterlace/deinterlace-math.h"
#include "kernels/step.h"

extern const CuvModule cuv_module_deinterlace;

struct CuvDeinterlace {
  CuvStream *stream;
  CuvStep step;
};

static void
deinterlace_rows (const void *data, int first, int end)
{
  const DeinterlaceArgs args = *(const DeinterlaceArgs *) data;

  for (int y = first; y < end; y++) {
    for (int index = 0; index < args.words; index++)
      deinterlace_word (&args, index, y);
  }
}

CuvDeinterlace *
cuv_deinterlace_new (CuvStream *stream, GError **error)
{
  static const CuvStep step = { "deinterlace_words", deinterlace_rows };
  g_autoptr (CuvDeinterlace) self = g_new0 (CuvDeinterlace, 1);

  self->stream = cuv_stream_ref (stream);
  if (!cuv_steps_load (&self->step, &step, 1, stream, &cuv_module_deinterlace, error))
    return NULL;
  return g_steal_pointer (&self);
}

/* The rows of subsampled chroma alternate between the fields too. */
void
cuv_deinterlace_run (
    CuvDeinterlace *self, gboolean keeps_top, const CuvImage *in, const CuvImage *out)
{
  for (int p = 0; p < in->desc.format->n_planes; p++) {
    const DeinterlaceArgs args = { in->planes[p], out->planes[p],
      (int) cuv_div_up (cuv_plane_row_bytes (&in->desc, p), 4), cuv_plane_rows (&in->desc, p),
      8 * (int) in->desc.format->sample, !keeps_top };

    cuv_step_run (&self->step, self->stream, cuv_launch_2d (args.words, args.rows, 64, 4),
        args.rows, &args, sizeof args);
  }
}

void
cuv_deinterlace_free (CuvDeinterlace *self)
{
  if (!self)
    return;
  cuv_stream_unref (self->stream);
  g_free (self);
}
