/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Devices spread through queries, and not through the bus: a context posted there would reach the
 * unrelated branches of a pipeline too. */
#include "common/memory/context.h"

#include "common/memory/nvcodec.h"

/* In contexts of both types: an int in ours, and a uint in nvcodec's. */
#define ID_FIELD "cuda-device-id"

/* Marks our queries for nvcodec's context. Our elements pass them on, or they would ask back. */
#define FROM_US_FIELD "cuv-neighbour"

/* Marks a query for nvcodec's context that is to end, with none, at the first of our elements. */
#define NEXT_ONLY_FIELD "cuv-next-only"

GstContext *
cuv_device_context_new (int id)
{
  GstContext *context = gst_context_new (CUV_CONTEXT_TYPE, TRUE);

  gst_structure_set (gst_context_writable_structure (context), ID_FIELD, G_TYPE_INT, id, NULL);
  return context;
}

static int
read_id (const GstContext *context)
{
  guint unsigned_id;
  int id;

  if (!context)
    return CUV_DEVICE_AUTO;

  const GstStructure *s = gst_context_get_structure (context);
  if (gst_structure_get_uint (s, ID_FIELD, &unsigned_id))
    return (int) unsigned_id;
  return gst_structure_get_int (s, ID_FIELD, &id) ? id : CUV_DEVICE_AUTO;
}

static GstContext *
query_peer (GstPad *pad, const char *context_type, const char *mark)
{
  g_autoptr (GstQuery) query = gst_query_new_context (context_type);
  GstContext *context = NULL;

  gst_structure_set (gst_query_writable_structure (query), mark, G_TYPE_BOOLEAN, TRUE, NULL);
  if (gst_pad_peer_query (pad, query))
    gst_query_parse_context (query, &context);
  return context ? gst_context_ref (context) : NULL;
}

GstContext *
cuv_find_nvcodec_consumer (GstPad *srcpad)
{
  return query_peer (srcpad, CUV_NVCODEC_CONTEXT_TYPE, NEXT_ONLY_FIELD);
}

static int
ask_peer (GstElement *element, const char *pad_name, const char *context_type)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (element, pad_name);
  g_autoptr (GstContext) context = query_peer (pad, context_type, FROM_US_FIELD);

  return read_id (context);
}

/* Upstream first, because that is where the frames are. */
static CuvDevice *
find_neighbours_device (GstElement *element)
{
  static const char *const pads[] = { "sink", "src" };

  for (guint i = 0; i < G_N_ELEMENTS (pads); i++) {
    int id = ask_peer (element, pads[i], CUV_CONTEXT_TYPE);

    if (id == CUV_DEVICE_AUTO)
      id = ask_peer (element, pads[i], CUV_NVCODEC_CONTEXT_TYPE);
    if (id != CUV_DEVICE_AUTO)
      return cuv_device_open (id, NULL, NULL);
  }
  return NULL;
}

static CuvDeviceChoice
read_choice (GstElement *element, const CuvDeviceChoice *choice)
{
  GST_OBJECT_LOCK (element);
  CuvDeviceChoice copy = *choice;
  GST_OBJECT_UNLOCK (element);
  return copy;
}

/* @choice, with the application's context in place of a property that says nothing. */
static CuvDeviceChoice
resolve_choice (GstElement *element, const CuvDeviceChoice *choice)
{
  g_autoptr (GstContext) given = gst_element_get_context (element, CUV_CONTEXT_TYPE);
  CuvDeviceChoice now = read_choice (element, choice);

  if (now.requested == CUV_DEVICE_AUTO)
    now.requested = read_id (given);
  return now;
}

gboolean
cuv_choice_is_explicit (GstElement *element, const CuvDeviceChoice *choice)
{
  return resolve_choice (element, choice).requested != CUV_DEVICE_AUTO;
}

void
cuv_choice_set_property (GObject *element, CuvDeviceChoice *choice, const GValue *value)
{
  GST_OBJECT_LOCK (element);
  choice->requested = g_value_get_int (value);
  GST_OBJECT_UNLOCK (element);
}

void
cuv_choice_get_property (GObject *element, const CuvDeviceChoice *choice, GValue *value)
{
  g_value_set_int (value, read_choice (GST_ELEMENT (element), choice).requested);
}

static void
set_device (GstElement *element, CuvDeviceChoice *choice, CuvDevice *device)
{
  GST_OBJECT_LOCK (element);
  choice->device = device;
  GST_OBJECT_UNLOCK (element);
}

/* The device that @element has, or would choose now. */
static CuvDevice *
find_device (GstElement *element, const CuvDeviceChoice *choice, GError **fallback, GError **error)
{
  CuvDeviceChoice now = resolve_choice (element, choice);

  if (!now.device && now.requested == CUV_DEVICE_AUTO)
    now.device = find_neighbours_device (element);
  return now.device ? now.device : cuv_device_open (now.requested, fallback, error);
}

/* NULL also if the application has given nvcodec a context: that one stands. */
static GstContext *
context_for_nvcodec (GstElement *element, CuvDevice *device)
{
  g_autoptr (GstContext) given = gst_element_get_context (element, CUV_NVCODEC_CONTEXT_TYPE);

  return device && !given ? cuv_nvcodec_context_new (device) : NULL;
}

gboolean
cuv_choice_start (GstElement *element, CuvDeviceChoice *choice, GError **error)
{
  if (!cuv_choice_is_explicit (element, choice))
    gst_element_post_message (
        element, gst_message_new_need_context (GST_OBJECT (element), CUV_CONTEXT_TYPE));

  CuvDevice *device = find_device (element, choice, NULL, error);
  GstContext *context = context_for_nvcodec (element, device);

  if (context)
    gst_element_post_message (
        element, gst_message_new_have_context (GST_OBJECT (element), context));
  return device != NULL;
}

/* TRUE for one element of a pipeline only. */
static gboolean
is_first_to_fall_back (GstElement *element)
{
  g_autoptr (GstObject) top = gst_object_ref (element);

  for (GstObject *parent; (parent = gst_object_get_parent (top));) {
    gst_object_unref (top);
    top = parent;
  }
  return g_object_replace_data (G_OBJECT (top), "cuv-warned-of-cpu", NULL, top, NULL, NULL);
}

CuvDevice *
cuv_choice_settle (GstElement *element, CuvDeviceChoice *choice, GError **error)
{
  g_autoptr (GError) fallback = NULL;
  CuvDevice *device = find_device (element, choice, &fallback, error);

  if (fallback && is_first_to_fall_back (element))
    GST_ELEMENT_WARNING (element, RESOURCE, NOT_FOUND,
        ("Running on the CPU, which is much slower. %s.", fallback->message),
        ("CUV_BACKEND=cpu silences this warning, and CUV_BACKEND=cuda makes it an error"));
  set_device (element, choice, device);
  return device;
}

void
cuv_choice_stop (GstElement *element, CuvDeviceChoice *choice)
{
  set_device (element, choice, NULL);
}

/* NULL while @element has nothing to tell: no GPU, and no explicit id. */
static GstContext *
context_for_us (GstElement *element, const CuvDeviceChoice *choice)
{
  CuvDeviceChoice now = resolve_choice (element, choice);
  int id = now.requested;

  if (now.device && cuv_device_info (now.device)->is_cuda)
    id = cuv_device_info (now.device)->id;
  return id == CUV_DEVICE_AUTO ? NULL : cuv_device_context_new (id);
}

gboolean
cuv_choice_query (GstElement *element, CuvDeviceChoice *choice, GstQuery *query, gboolean *answered)
{
  g_autoptr (GstContext) context = NULL;
  const char *type;

  if (GST_QUERY_TYPE (query) != GST_QUERY_CONTEXT || !gst_query_parse_context_type (query, &type))
    return FALSE;

  /* A failure, so that a tee goes on to ask its other branches. */
  *answered = FALSE;
  if (gst_structure_has_field (gst_query_get_structure (query), NEXT_ONLY_FIELD))
    return TRUE;

  if (g_str_equal (type, CUV_CONTEXT_TYPE))
    context = context_for_us (element, choice);
  else if (g_str_equal (type, CUV_NVCODEC_CONTEXT_TYPE) &&
      !gst_structure_has_field (gst_query_get_structure (query), FROM_US_FIELD))
    context = context_for_nvcodec (element, find_device (element, choice, NULL, NULL));

  if (context)
    gst_query_set_context (query, context);
  *answered = context != NULL;
  return *answered;
}
