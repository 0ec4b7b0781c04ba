/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where each sample of the output lies in the input. */
#include "kernels/convert/convert-private.h"
#include "kernels/convert/convert-scale.h"

/* One direction of a component, in pixels: sample i is centred on centre + i * pitch. */
typedef struct {
  double size, pitch, centre;
} Line;

static Line
component_line (const CuvImageDesc *desc, int c, gboolean vertical)
{
  const CuvComponent *component = &desc->format->components[c];
  double pitch = 1 << (vertical ? component->shift_y : component->shift_x);
  gboolean cosited = vertical ? desc->color.cosited_y : desc->color.cosited_x;

  return (Line){ vertical ? desc->height : desc->width, pitch, cosited ? 0.5 : pitch / 2 };
}

static ConvertAxis
map_axis (Line in, Line out)
{
  double ratio = in.size / out.size;
  double step = out.pitch * ratio / in.pitch, span = MAX (step, 1);
  double centre = (out.centre * ratio - in.centre) / in.pitch + 0.5;

  return (ConvertAxis){ llround (ldexp (centre - span / 2, 32)), llround (ldexp (step, 32)),
    llround (ldexp (span, 32)), (float) (1 / span), (int) ceil (in.size / in.pitch) };
}

/* Whether anything on the output's @grid depends on stored component @index of the input. */
static gboolean
is_needed (const ConvertArgs *args, const CuvFormat *out, int grid, int index)
{
  if (index == 3)
    return args->keeps_alpha;

  for (int row = 0; row < MIN (out->n_components, 3); row++) {
    gboolean is_chroma = out->model == CUV_MODEL_YUV && row > 0;

    if (is_chroma == (grid == CONVERT_CHROMA) && args->matrix[row][index] != 0)
      return TRUE;
  }
  return FALSE;
}

static void
plan_grid (ConvertArgs *args, const CuvImageDesc *in, const CuvImageDesc *out, int grid)
{
  const CuvFormat *format = in->format;
  ConvertPass *pass = NULL;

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
        .x = map_axis (component_line (in, c, FALSE), component_line (out, grid, FALSE)),
        .y = map_axis (component_line (in, c, TRUE), component_line (out, grid, TRUE)),
        .step = step,
        .offsets = { -1, -1, -1, -1 },
        /* The buffer starts on a four, which may be three samples early. */
        .chunk_length = (CONVERT_BUFFER_SAMPLES - 3) / step,
      };
    }
    pass->offsets[index] = component->offset;
  }
}

void
convert_plan_passes (ConvertArgs *args, const CuvImageDesc *in, const CuvImageDesc *out)
{
  plan_grid (args, in, out, CONVERT_PIXELS);
  if (out->format->model == CUV_MODEL_YUV)
    plan_grid (args, in, out, CONVERT_CHROMA);

  /* A patch whose input fits the buffer waits for memory once in each pass. */
  const ConvertPass *pass = &args->passes[CONVERT_PIXELS][0];
  double fit = (pass->chunk_length - 2) / ldexp ((double) pass->x.step, -32);
  int width = (int) CLAMP (fit, 1, CONVERT_MAX_PATCH_WIDTH);

  /* Whole memory sectors, where it can. */
  args->patch_width = width > 8 ? width & ~7 : width;
}
