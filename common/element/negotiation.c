/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/element/negotiation.h"

#include "common/element/caps.h"
#include "common/memory/kind.h"

#define GST_CAT_DEFAULT cuv_memory_debug

static gboolean
has_own_feature (const CuvMemoryKind *kind)
{
  return cuv_feature_kind (kind->feature) == kind;
}

GstCaps *
cuv_caps_in_memory (GstCaps *plain, const char *feature)
{
  GstCaps *result = gst_caps_new_empty ();

  CUV_FOR_EACH_KIND (kind) {
    if (!has_own_feature (kind) || (feature && !g_str_equal (feature, kind->feature)))
      continue;

    g_autoptr (GstCaps) limits = gst_caps_from_string (kind->caps ? kind->caps : "ANY");
    g_autoptr (GstCaps) held = gst_caps_intersect_full (plain, limits, GST_CAPS_INTERSECT_FIRST);
    gst_caps_append (result, cuv_caps_with_feature (held, kind->feature));
  }
  return result;
}

GstCaps *
cuv_caps_without_memory (GstCaps *caps)
{
  GstCaps *result = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    GstStructure *s = gst_structure_copy (gst_caps_get_structure (caps, i));

    CUV_FOR_EACH_KIND (kind) {
      for (const char *const *field = kind->fields; field && *field; field++)
        gst_structure_remove_field (s, *field);
    }
    result = gst_caps_merge_structure (result, s);
  }
  return result;
}

/* The structures of @caps that name @feature alone or, for NULL, that take any features. */
static GstCaps *
part_with (GstCaps *caps, const char *feature)
{
  GstCaps *result = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    const GstCapsFeatures *features = gst_caps_get_features (caps, i);
    gboolean matches = gst_caps_features_is_any (features)
        ? !feature
        : feature && gst_caps_features_get_size (features) <= 1 &&
            gst_caps_features_contains (features, feature);

    if (matches)
      gst_caps_append (result, gst_caps_copy_nth (caps, i));
  }
  return result;
}

GstCaps *
cuv_caps_converted (GstCaps *plain)
{
  GstCaps *result = gst_caps_new_empty ();

  CUV_FOR_EACH_KIND (kind) {
    g_autoptr (GstCaps) common =
        kind->common_caps ? cuv_caps_in_formats (plain, kind->common_caps) : NULL;

    if (common)
      gst_caps_append (result, cuv_caps_in_memory (common, kind->feature));
  }
  return result;
}

GstCaps *
cuv_caps_unconverted (GstCaps *caps)
{
  GstCaps *result = gst_caps_new_empty ();

  CUV_FOR_EACH_KIND (kind) {
    if (!kind->common_caps)
      continue;

    g_autoptr (GstCaps) part = part_with (caps, kind->feature);
    g_autoptr (GstCaps) plain = cuv_caps_without_memory (part);
    g_autoptr (GstCaps) common = gst_caps_from_string (kind->common_caps);
    g_autoptr (GstCaps) converted = gst_caps_intersect (plain, common);
    gst_caps_append (result, cuv_caps_in_formats (converted, "video/x-raw; " CUV_FLOAT_MEDIA_TYPE));
  }
  return result;
}

GstCaps *
cuv_caps_sort_by_memory (GstCaps *caps)
{
  GstCaps *result = gst_caps_new_empty ();

  CUV_FOR_EACH_KIND (kind) {
    if (has_own_feature (kind))
      gst_caps_append (result, part_with (caps, kind->feature));
  }
  return result;
}

/* What @allowed has under @feature, provided that some of it is within @wanted; or NULL. */
static GstCaps *
choose_if (GstPad *srcpad, GstCaps *allowed, const char *feature, GstCaps *wanted, const char *why)
{
  g_autoptr (GstCaps) part = part_with (allowed, feature);

  if (!gst_caps_can_intersect (part, wanted))
    return NULL;
  GST_INFO_OBJECT (srcpad, "giving %s, because %s", feature, why);
  return g_steal_pointer (&part);
}

/* The order of downstream's caps says nothing: a converter lists system memory first, although it
 * passes ours through. Nor does the input's memory, or a chain would make a round trip. */
GstCaps *
cuv_choose_memory (GstPad *srcpad, GstCaps *allowed, const char *input_feature)
{
  g_autoptr (GstCaps) peer = gst_pad_peer_query_caps (srcpad, NULL);
  g_autoptr (GstCaps) cuda = part_with (peer, CUV_CAPS_FEATURE);
  g_autoptr (GstCaps) anything =
      gst_caps_is_any (peer) ? gst_caps_ref (peer) : part_with (peer, NULL);
  GstCaps *chosen = choose_if (srcpad, allowed, CUV_CAPS_FEATURE, cuda, "downstream names it");

  if (!chosen && cuv_feature_kind (input_feature)->is_opaque)
    chosen = choose_if (srcpad, allowed, CUV_CAPS_FEATURE, anything,
        "downstream takes anything, and could not read what comes in");
  if (!chosen)
    chosen = choose_if (srcpad, allowed, input_feature, anything,
        "downstream takes anything, and that is what comes in");

  CUV_FOR_EACH_KIND (kind) {
    if (!chosen && has_own_feature (kind))
      chosen = choose_if (srcpad, allowed, kind->feature, peer,
          "it is the best that this pad gives and downstream takes");
  }
  return chosen ? chosen : gst_caps_new_empty ();
}
