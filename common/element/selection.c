/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Devices spread through queries, and not through the bus: a context posted there would reach the
 * unrelated branches of a pipeline too. */
#include "common/element/selection.h"

#include "common/memory/kind.h"

#define GST_CAT_DEFAULT cuv_memory_debug

/* In every type of context: an int in ours, and a uint in nvcodec's. */
#define ID_FIELD "cuda-device-id"

/* Marks our queries for another plugin's context. Our elements pass them on, or they would ask
 * back. */
#define FROM_US_FIELD "cuv-neighbour"

/* Marks such a query that is to end, with no context, at the first of our elements. */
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
cuv_selection_find_consumer (GstPad *srcpad, const char *context_type)
{
  return query_peer (srcpad, context_type, NEXT_ONLY_FIELD);
}

static CuvDevice *
find_peers_device (GstPad *pad)
{
  g_autoptr (GstContext) context = query_peer (pad, CUV_CONTEXT_TYPE, FROM_US_FIELD);

  CUV_FOR_EACH_KIND (kind) {
    if (!context && kind->context_type)
      context = query_peer (pad, kind->context_type, FROM_US_FIELD);
  }
  return read_id (context) == CUV_DEVICE_AUTO ? NULL
                                              : cuv_device_open (read_id (context), NULL, NULL);
}

/* A copy, with the application's context in place of a property that says nothing. */
static CuvSelection
resolve (const CuvSelection *self)
{
  g_autoptr (GstContext) given =
      gst_element_get_context (GST_ELEMENT (self->element), CUV_CONTEXT_TYPE);

  GST_OBJECT_LOCK (self->element);
  CuvSelection now = *self;
  GST_OBJECT_UNLOCK (self->element);

  if (now.is_cpu_only)
    now.requested = CUV_DEVICE_CPU;
  else if (now.requested == CUV_DEVICE_AUTO)
    now.requested = read_id (given);
  return now;
}

gboolean
cuv_selection_is_explicit (const CuvSelection *self)
{
  return resolve (self).requested != CUV_DEVICE_AUTO;
}

static void
set_device (CuvSelection *self, CuvDevice *device)
{
  GST_OBJECT_LOCK (self->element);
  self->device = device;
  GST_OBJECT_UNLOCK (self->element);
}

typedef struct {
  const char *reason;
  GError *fallback; /* why it is the CPU */
} Grounds;

/* The device that the element has, or would choose now. @grounds may be NULL. */
static CuvDevice *
find_device (const CuvSelection *self, Grounds *grounds, GError **error)
{
  CuvSelection now = resolve (self);
  const char *reason = "cuda-device-id, the application's context or the element itself names it";

  /* Upstream first, because that is where the frames are. */
  if (!now.device && now.requested == CUV_DEVICE_AUTO) {
    now.device = find_peers_device (now.element->sinkpad);
    if (!now.device)
      now.device = find_peers_device (now.element->srcpad);
    reason = now.device ? "a neighbour uses it" : "it is the default, or CUV_BACKEND names it";
  }

  if (grounds)
    grounds->reason = reason;
  return now.device ? now.device
                    : cuv_device_open (now.requested, grounds ? &grounds->fallback : NULL, error);
}

/* NULL also if the application has given @kind's elements a context: that one stands. */
static GstContext *
context_for_kind (const CuvSelection *self, const CuvMemoryKind *kind, CuvDevice *device)
{
  g_autoptr (GstContext) given =
      gst_element_get_context (GST_ELEMENT (self->element), kind->context_type);

  return device && !given ? kind->new_context (device) : NULL;
}

gboolean
cuv_selection_start (CuvSelection *self, GError **error)
{
  GstElement *element = GST_ELEMENT (self->element);

  if (!cuv_selection_is_explicit (self))
    gst_element_post_message (
        element, gst_message_new_need_context (GST_OBJECT (element), CUV_CONTEXT_TYPE));

  CuvDevice *device = find_device (self, NULL, error);
  CUV_FOR_EACH_KIND (kind) {
    GstContext *context = kind->context_type ? context_for_kind (self, kind, device) : NULL;

    if (context)
      gst_element_post_message (
          element, gst_message_new_have_context (GST_OBJECT (element), context));
  }
  return device != NULL;
}

/* TRUE for one element of a pipeline only. */
static gboolean
is_first_to_fall_back (gpointer element)
{
  g_autoptr (GstObject) top = gst_object_ref (element);

  for (GstObject *parent; (parent = gst_object_get_parent (top));) {
    gst_object_unref (top);
    top = parent;
  }
  return cuv_is_first_warning (top, "cuv-warned-of-cpu");
}

CuvDevice *
cuv_selection_settle (CuvSelection *self, GError **error)
{
  Grounds grounds = { 0 };
  CuvDevice *device = find_device (self, &grounds, error);
  g_autoptr (GError) fallback = grounds.fallback;

  if (fallback && is_first_to_fall_back (self->element))
    GST_ELEMENT_WARNING (self->element, RESOURCE, NOT_FOUND,
        ("Running on the CPU, which is much slower. %s.", fallback->message),
        ("CUV_BACKEND=cpu silences this warning, and CUV_BACKEND=cuda makes it an error"));
  if (device)
    GST_INFO_OBJECT (self->element, "using device %d, %s, because %s", cuv_device_info (device)->id,
        cuv_device_info (device)->name, fallback ? fallback->message : grounds.reason);
  set_device (self, device);
  return device;
}

void
cuv_selection_stop (CuvSelection *self)
{
  set_device (self, NULL);
}

/* NULL while the element has nothing to tell: no GPU, and no explicit id. */
static GstContext *
context_for_us (const CuvSelection *self)
{
  CuvSelection now = resolve (self);
  int id = now.requested;

  if (now.device && cuv_device_info (now.device)->is_cuda)
    id = cuv_device_info (now.device)->id;
  return id == CUV_DEVICE_AUTO ? NULL : cuv_device_context_new (id);
}

gboolean
cuv_selection_query (const CuvSelection *self, GstQuery *query, gboolean *answered)
{
  g_autoptr (GstContext) context = NULL;
  const char *type;

  if (GST_QUERY_TYPE (query) != GST_QUERY_CONTEXT || !gst_query_parse_context_type (query, &type))
    return FALSE;

  /* A failure, so that a tee goes on to ask its other branches. */
  *answered = FALSE;
  if (gst_structure_has_field (gst_query_get_structure (query), NEXT_ONLY_FIELD))
    return TRUE;
  if (self->is_cpu_only)
    return FALSE;

  if (g_str_equal (type, CUV_CONTEXT_TYPE))
    context = context_for_us (self);
  CUV_FOR_EACH_KIND (kind) {
    if (g_strcmp0 (type, kind->context_type) == 0 &&
        !gst_structure_has_field (gst_query_get_structure (query), FROM_US_FIELD))
      context = context_for_kind (self, kind, find_device (self, NULL, NULL));
  }

  if (context)
    gst_query_set_context (query, context);
  *answered = context != NULL;
  return *answered;
}
