/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/element/conversion.h"

void
cuv_conversion_clear (CuvConversion *self)
{
  g_clear_pointer (&self->convert, cuv_convert_free);
  g_clear_pointer (&self->pending, g_array_unref);
}

gboolean
cuv_conversion_configure (CuvConversion *self, CuvStream *stream, const CuvImageDesc *from,
    const CuvImageDesc *to, GError **error)
{
  if (self->convert && cuv_image_desc_equal (from, &self->from) &&
      cuv_image_desc_equal (to, &self->to))
    return TRUE;

  cuv_conversion_clear (self);
  if (cuv_image_desc_equal (from, to))
    return TRUE;

  *self = (CuvConversion){ cuv_convert_new (stream, from, to, error), *from, *to,
    g_array_new (FALSE, FALSE, sizeof (CuvImage)) };
  return self->convert != NULL;
}

gboolean
cuv_conversion_divert (CuvConversion *self, CuvQueue *queue, CuvImage *image, GError **error)
{
  const CuvImage target = *image;

  if (!self->convert)
    return TRUE;
  if (!cuv_queue_new_scratch (queue, &self->from, image, error))
    return FALSE;
  g_array_append_val (self->pending, *image);
  g_array_append_val (self->pending, target);
  return TRUE;
}

void
cuv_conversion_flush (CuvConversion *self)
{
  if (!self->convert)
    return;

  for (guint i = 0; i < self->pending->len; i += 2)
    cuv_convert_run (self->convert, &g_array_index (self->pending, CuvImage, i),
        &g_array_index (self->pending, CuvImage, i + 1));
  g_array_set_size (self->pending, 0);
}
