/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/step.h"

gboolean
cuv_steps_load (CuvStep *steps, const CuvStep *table, int count, CuvStream *stream,
    const CuvModule *module, GError **error)
{
  CuvDevice *device = cuv_stream_device (stream);

  for (int i = 0; i < count; i++) {
    steps[i] = table[i];
    if (cuv_device_info (device)->is_cuda &&
        !(steps[i].kernel = cuv_kernel_get (device, module, table[i].name, error)))
      return FALSE;
  }
  return TRUE;
}

void
cuv_step_run (const CuvStep *step, CuvStream *stream, CuvLaunch launch, int rows, const void *args,
    gsize args_size)
{
  if (step->kernel)
    cuv_stream_launch (stream, step->kernel, &launch, args);
  else
    cuv_stream_run_rows (stream, step->on_cpu, rows, args, args_size);
}
