/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where each sample of the output lies in the input. */
#include "kernels/color.h"
#include "kernels/convert/convert-private.h"
#include "kernels/convert/convert-scale.h"

/* One direction of a component. Sample i is centred on centre + i * pitch, in pixels from the start
 * of the part that counts, which is `size` long. Those from `first` to `last` touch that part. */
typedef struct {
  double size, pitch, centre;
  int count, first, last;
} Line;

static Line
component_line (const CuvImageDesc *desc, const CuvRect *part, int c, gboolean vertical)
{
  const CuvComponent *component = &desc->format->components[c];
  int pitch = 1 << (vertical ? component->shift_y : component->shift_x);
  int start = vertical ? part->y : part->x, size = vertical ? part->height : part->width;
  gboolean cosited = vertical ? desc->color.cosited_y : desc->color.cosited_x;

  return (Line){ size, pitch, (cosited ? 0.5 : pitch / 2.0) - start,
    ((vertical ? desc->height : desc->width) + pitch - 1) / pitch, start / pitch,
    (start + size - 1) / pitch };
}

/* The direction of the output's @grid that runs as the input's does, counted from the same end. */
static Line
output_line (
    const CuvImageDesc *out, const CuvConvertGeometry *geometry, int grid, gboolean vertical)
{
  const gboolean is_column = geometry->transposes ? !vertical : vertical;
  const Line l = component_line (out, &geometry->target, grid, is_column);
  const int end = l.count - 1;

  if (!(is_column ? geometry->flips_y : geometry->flips_x))
    return l;
  return (Line){ l.size, l.pitch, l.size - l.centre - end * l.pitch, l.count, end - l.last,
    end - l.first };
}

static ConvertAxis
map_axis (Line in, Line out)
{
  double ratio = in.size / out.size;
  double step = out.pitch * ratio / in.pitch, span = MAX (step, 1);
  double centre = (out.centre * ratio - in.centre) / in.pitch + 0.5;

  return (ConvertAxis){ llround (ldexp (centre - span / 2, 32)), llround (ldexp (step, 32)),
    llround (ldexp (span, 32)), (float) (1 / span), in.first, in.last, out.first, out.last };
}

/* Whether anything on the output's @grid depends on stored component @index of the input. */
static gboolean
is_needed (const ConvertArgs *args, const CuvFormat *out, int grid, int index)
{
  if (index == 3)
    return args->keeps_alpha && grid == CONVERT_PIXELS;

  for (int row = 0; row < MIN (out->n_components, 3); row++) {
    gboolean is_chroma = out->model == CUV_MODEL_YUV && row > 0;

    if (is_chroma == (grid == CONVERT_CHROMA) && args->matrix[row][index] != 0)
      return TRUE;
  }
  return FALSE;
}

static void
plan_grid (ConvertArgs *args, const CuvImageDesc *in, const CuvImageDesc *out,
    const CuvConvertGeometry *geometry, int grid)
{
  const CuvFormat *format = in->format;
  const Line across = output_line (out, geometry, grid, FALSE),
             down = output_line (out, geometry, grid, TRUE);
  ConvertPass *pass = NULL;

  args->widths[grid] = across.count;
  args->heights[grid] = down.count;
  args->n_passes[grid] = 0;

  for (int index = 0; index < format->n_components; index++) {
    int c = index < 3 ? convert_stored_component (format, index) : index;
    const CuvComponent *component = &format->components[c];
    int step = component->step / (int) format->sample;

    if (!is_needed (args, out->format, grid, index))
      continue;
    if (!pass || pass->plane != component->plane || pass->step != step) {
      pass = &args->passes[grid][args->n_passes[grid]++];
      *pass = (ConvertPass){
        .plane = component->plane,
        .x = map_axis (component_line (in, &geometry->source, c, FALSE), across),
        .y = map_axis (component_line (in, &geometry->source, c, TRUE), down),
        .step = step,
        .offsets = { -1, -1, -1, -1 },
        /* The buffer starts on a four, which may be three samples early. */
        .chunk_length = (CONVERT_BUFFER_SAMPLES - 3) / step,
      };
    }
    pass->offsets[index] = component->offset / (int) format->sample;
  }
}

void
convert_plan_passes (ConvertArgs *args, const CuvImageDesc *in, const CuvImageDesc *out,
    const CuvConvertGeometry *geometry)
{
  args->is_framed = geometry->transposes || geometry->flips_x || geometry->flips_y ||
      geometry->target.width != out->width || geometry->target.height != out->height;
  args->transposes = geometry->transposes;
  args->flips_x = geometry->flips_x;
  args->flips_y = geometry->flips_y;
  for (int c = 0; c < MIN (in->format->n_components, 3); c++)
    args->black[c] = cuv_color_sample (in, c, 0xff000000);

  plan_grid (args, in, out, geometry, CONVERT_PIXELS);
  if (out->format->model == CUV_MODEL_YUV)
    plan_grid (args, in, out, geometry, CONVERT_CHROMA);

  /* A patch whose input fits the buffer waits for memory once in each pass. */
  const ConvertPass *pass = &args->passes[CONVERT_PIXELS][0];
  double fit = (pass->chunk_length - 2) / ldexp ((double) pass->x.step, -32);
  int width = (int) CLAMP (fit, 1, CONVERT_MAX_PATCH_WIDTH);

  /* Whole memory sectors, where it can. */
  args->patch_width = width > 8 ? width & ~7 : width;
}
