/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/element/filter-caps.h"

#include "common/element/negotiation.h"

#define PLAIN_CAPS_KEY "cuv-plain-caps"
#define INTAKE_RULES_KEY "cuv-intake-rules"

/* NULL if the subclass lets the base class choose. */
static const char *
only_memory (const CuvFilterClass *klass, GstPadDirection direction)
{
  if (klass->flags & CUV_FILTER_CPU_ONLY)
    return GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY;
  return direction == GST_PAD_SRC ? klass->output_memory : NULL;
}

/* The caps of the pad in @direction, where the subclass has @plain. */
static GstCaps *
pad_caps (const CuvFilterClass *klass, GstPadDirection direction, GstCaps *plain)
{
  const char *only = only_memory (klass, direction);
  GstCaps *caps = cuv_caps_in_memory (plain, only);

  return direction == GST_PAD_SRC && !only ? gst_caps_merge (caps, cuv_caps_converted (plain))
                                           : caps;
}

static void
add_pad (CuvFilterClass *klass, GstPadDirection direction, const char *text)
{
  GstCaps *plain = gst_caps_from_string (text);

  g_return_if_fail (plain);

  CuvIntakeRules *rules = direction == GST_PAD_SINK ? g_new (CuvIntakeRules, 1) : NULL;
  if (rules)
    cuv_intake_rules_init (rules, plain);

  g_autoptr (GstCaps) taken = rules ? cuv_intake_caps_outward (rules, plain) : gst_caps_ref (plain);
  g_autoptr (GstCaps) caps = pad_caps (klass, direction, taken);
  GstPadTemplate *template = gst_pad_template_new (
      direction == GST_PAD_SINK ? "sink" : "src", direction, GST_PAD_ALWAYS, caps);

  GST_MINI_OBJECT_FLAG_SET (plain, GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
  g_object_set_data_full (
      G_OBJECT (template), PLAIN_CAPS_KEY, plain, (GDestroyNotify) gst_caps_unref);
  g_object_set_data_full (G_OBJECT (template), INTAKE_RULES_KEY, rules, g_free);
  gst_element_class_add_pad_template (GST_ELEMENT_CLASS (klass), template);
}

void
cuv_filter_class_add_pads (CuvFilterClass *klass, const char *sink_caps, const char *src_caps)
{
  g_return_if_fail (CUV_IS_FILTER_CLASS (klass) && sink_caps && src_caps);

  add_pad (klass, GST_PAD_SINK, sink_caps);
  add_pad (klass, GST_PAD_SRC, src_caps);
}

const CuvIntakeRules *
cuv_filter_get_intake_rules (CuvFilter *self)
{
  return g_object_get_data (
      G_OBJECT (GST_PAD_PAD_TEMPLATE (self->parent.sinkpad)), INTAKE_RULES_KEY);
}

/* The part of @plain that the subclass has declared for @pad. */
static GstCaps *
declared_part (GstPad *pad, GstCaps *plain)
{
  return gst_caps_intersect_full (plain,
      g_object_get_data (G_OBJECT (GST_PAD_PAD_TEMPLATE (pad)), PLAIN_CAPS_KEY),
      GST_CAPS_INTERSECT_FIRST);
}

/* What the subclass allows on the other pad, when the one in @direction has @plain. */
static GstCaps *
ask_subclass (CuvFilter *self, GstPadDirection direction, GstCaps *plain)
{
  CuvFilterClass *klass = CUV_FILTER_GET_CLASS (self);
  GstPad *sinkpad = self->parent.sinkpad, *srcpad = self->parent.srcpad;
  g_autoptr (GstCaps) own = declared_part (direction == GST_PAD_SINK ? sinkpad : srcpad, plain);
  g_autoptr (GstCaps) other = klass->transform_caps && !gst_caps_is_empty (own)
      ? klass->transform_caps (self, direction, own)
      : gst_caps_ref (own);

  return declared_part (direction == GST_PAD_SINK ? srcpad : sinkpad, other);
}

GstCaps *
cuv_filter_transform_caps (
    GstBaseTransform *trans, GstPadDirection direction, GstCaps *caps, GstCaps *filter)
{
  CuvFilterClass *klass = CUV_FILTER_GET_CLASS (trans);
  GstPad *other_pad = direction == GST_PAD_SINK ? trans->srcpad : trans->sinkpad;

  if (gst_caps_is_any (caps))
    return cuv_caps_filter (gst_pad_get_pad_template_caps (other_pad), filter);

  g_autoptr (GstCaps) plain = cuv_caps_without_memory (caps);
  if (direction == GST_PAD_SRC && !only_memory (klass, direction))
    plain = gst_caps_merge (plain, cuv_caps_unconverted (caps));

  const CuvIntakeRules *rules = cuv_filter_get_intake_rules (CUV_FILTER (trans));
  g_autoptr (GstCaps) own =
      direction == GST_PAD_SINK ? cuv_intake_caps_inward (rules, plain) : gst_caps_ref (plain);
  g_autoptr (GstCaps) answer = ask_subclass (CUV_FILTER (trans), direction, own);
  g_autoptr (GstCaps) other =
      direction == GST_PAD_SRC ? cuv_intake_caps_outward (rules, answer) : gst_caps_ref (answer);

  return cuv_caps_filter (pad_caps (klass, GST_PAD_DIRECTION (other_pad), other), filter);
}

/* Video that does not say how it is interlaced is progressive. */
GstCaps *
cuv_filter_get_subclass_input (CuvFilter *self, GstCaps *incaps)
{
  g_autoptr (GstCaps) plain = cuv_caps_without_memory (incaps);
  GstStructure *s = gst_caps_get_structure (plain, 0);

  if (gst_structure_has_name (s, "video/x-raw") && !gst_structure_has_field (s, "interlace-mode"))
    gst_structure_set (s, "interlace-mode", G_TYPE_STRING, "progressive", NULL);
  return cuv_intake_caps_inward (cuv_filter_get_intake_rules (self), plain);
}

/* The subclass's choice for a source pad that can have @allowed, which are in one kind of memory.
 * It may be empty. @is_converted says whether the base class has to take it from there. */
static GstCaps *
choose_rendering (CuvFilter *self, GstCaps *incaps, GstCaps *allowed, gboolean *is_converted)
{
  CuvFilterClass *klass = CUV_FILTER_GET_CLASS (self);
  g_autoptr (GstCaps) input = cuv_filter_get_subclass_input (self, incaps);
  g_autoptr (GstCaps) possible = ask_subclass (self, GST_PAD_SINK, input);
  g_autoptr (GstCaps) plain = cuv_caps_without_memory (allowed);
  g_autoptr (GstCaps) sources = cuv_caps_unconverted (allowed);

  *is_converted = !gst_caps_is_empty (sources) && !gst_caps_can_intersect (plain, possible);

  g_autoptr (GstCaps) choices =
      gst_caps_intersect_full (*is_converted ? sources : plain, possible, GST_CAPS_INTERSECT_FIRST);
  if (gst_caps_is_empty (choices))
    return g_steal_pointer (&choices);
  return klass->fixate_caps ? klass->fixate_caps (self, input, choices)
                            : gst_caps_fixate (g_steal_pointer (&choices));
}

/* The memory is chosen first, and then the subclass chooses the rest. */
GstCaps *
cuv_filter_fixate_caps (
    GstBaseTransform *trans, GstPadDirection direction, GstCaps *caps, GstCaps *othercaps)
{
  g_autoptr (GstCaps) allowed = othercaps;
  gboolean is_converted;

  /* Without a peer, GstBaseTransform offers the input's caps, whether we can give them or not. */
  if (!gst_pad_is_linked (trans->srcpad)) {
    gst_caps_unref (allowed);
    allowed = cuv_filter_transform_caps (trans, direction, caps, NULL);
  }

  g_autoptr (GstCaps) chosen = cuv_choose_memory (trans->srcpad, allowed, cuv_caps_memory (caps));
  if (gst_caps_is_empty (chosen))
    return g_steal_pointer (&chosen);

  g_autoptr (GstCaps) best = choose_rendering (CUV_FILTER (trans), caps, chosen, &is_converted);
  g_autoptr (GstCaps) located = is_converted
      ? cuv_caps_converted (best)
      : cuv_caps_with_feature (best, cuv_caps_memory (chosen));

  /* This brings back the fields that go with the memory. */
  GstCaps *result = gst_caps_intersect_full (located, chosen, GST_CAPS_INTERSECT_FIRST);
  return gst_caps_is_empty (result) ? result : gst_caps_fixate (result);
}

GstCaps *
cuv_filter_get_rendered_caps (CuvFilter *self, GstCaps *incaps, GstCaps *outcaps)
{
  gboolean is_converted;
  g_autoptr (GstCaps) best = choose_rendering (self, incaps, outcaps, &is_converted);

  return gst_caps_ref (is_converted ? best : outcaps);
}
