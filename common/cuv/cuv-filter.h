/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "cuv-glib.h"

#include <gst/base/gstbasetransform.h>

#include "cuv-frame.h"
#include "cuv-image.h"
#include "cuv-tensor.h"

G_BEGIN_DECLS

/**
 * SECTION:cuv-filter
 * @title: CuvFilter
 * @short_description: The base class of video filters that run on the GPU
 *
 * A subclass says which formats it takes, and enqueues each frame's work on its #CuvStream. The
 * base class chooses the device, and the kind of memory on each pad. It uploads and downloads, owns
 * the pools, orders the work against every other stream, drops frames for QoS, and keeps serialized
 * events behind the frames that the subclass holds.
 *
 * The virtual methods, and the functions that they call, run in the streaming thread unless they
 * say otherwise. A function of this class that fails has posted an error message: return %FALSE.
 * After a failure of its own, a subclass posts one with CUV_FILTER_ERROR() or GST_ELEMENT_ERROR().
 */

#define CUV_TYPE_FILTER (cuv_filter_get_type ())
#define CUV_FILTER(object) (G_TYPE_CHECK_INSTANCE_CAST ((object), CUV_TYPE_FILTER, CuvFilter))
#define CUV_IS_FILTER(object) (G_TYPE_CHECK_INSTANCE_TYPE ((object), CUV_TYPE_FILTER))
#define CUV_FILTER_CLASS(klass) (G_TYPE_CHECK_CLASS_CAST ((klass), CUV_TYPE_FILTER, CuvFilterClass))
#define CUV_IS_FILTER_CLASS(klass) (G_TYPE_CHECK_CLASS_TYPE ((klass), CUV_TYPE_FILTER))
#define CUV_FILTER_GET_CLASS(object) \
  (G_TYPE_INSTANCE_GET_CLASS ((object), CUV_TYPE_FILTER, CuvFilterClass))

typedef struct _CuvFilter CuvFilter;
typedef struct _CuvFilterClass CuvFilterClass;
typedef struct _CuvFilterPrivate CuvFilterPrivate;

/**
 * CUV_VIDEO_CAPS:
 * @formats: a string with one format, or a list such as "{ NV12, I420 }"
 *
 * Caps for cuv_filter_class_add_pads(): video of any size and rate whose frames are whole pictures.
 * The base class deinterlaces those that are not.
 *
 * Since: 0.2
 */
#define CUV_VIDEO_CAPS(formats) \
  "video/x-raw, format = (string) " formats ", width = (int) [ 1, 32768 ], " \
  "height = (int) [ 1, 32768 ], framerate = (fraction) [ 0, max ], " \
  "interlace-mode = (string) { progressive, mixed }"

/**
 * CuvFilterFlags:
 * @CUV_FILTER_REUSES_INPUT: it may call cuv_filter_reuse_input(), so downstream has a say in how
 *   upstream lays frames out
 * @CUV_FILTER_CONVERTS: it has nothing to do while the input and the output have one description.
 *   Frames then pass through, or are only copied from one kind of memory to another.
 * @CUV_FILTER_MOVES_PIXELS: flow, regions and other metas that describe places in the picture are
 *   not true of the output, even at the same size
 * @CUV_FILTER_BRIDGES_GAPS: a gap in the stream is no reason to restart
 * @CUV_FILTER_CPU_ONLY: it has no GPU code. It takes system memory, and runs on the CPU back end
 *   whatever its neighbours use.
 * @CUV_FILTER_CROPS: it applies a #GstVideoCropMeta that lies within the caps' size, which is
 * otherwise an error. It is given the whole picture.
 *
 * What the base class needs to know about a subclass.
 *
 * Since: 0.2
 */
typedef enum {
  CUV_FILTER_REUSES_INPUT = 1 << 0,
  CUV_FILTER_CONVERTS = 1 << 1,
  CUV_FILTER_MOVES_PIXELS = 1 << 2,
  CUV_FILTER_BRIDGES_GAPS = 1 << 3,
  CUV_FILTER_CPU_ONLY = 1 << 4,
  CUV_FILTER_CROPS = 1 << 5,
} CuvFilterFlags;

/**
 * CuvPinnedAccess:
 * @CUV_PINNED_ACCESS_AUTO: mapped on an integrated GPU, and otherwise copied
 * @CUV_PINNED_ACCESS_COPIED: from a copy in the GPU's own memory
 * @CUV_PINNED_ACCESS_MAPPED: where the producer wrote them
 *
 * How kernels read the frames that come in the pinned pool that a filter offers upstream.
 *
 * Since: 0.2
 */
typedef enum {
  CUV_PINNED_ACCESS_AUTO,
  CUV_PINNED_ACCESS_COPIED,
  CUV_PINNED_ACCESS_MAPPED,
} CuvPinnedAccess;

/**
 * CuvFilter:
 *
 * The instance structure, which has no public members.
 *
 * Since: 0.2
 */
struct _CuvFilter {
  GstBaseTransform parent;

  /*< private >*/
  CuvFilterPrivate *priv;
  gpointer _reserved[GST_PADDING];
};

/**
 * CuvFilterClass:
 * @parent_class: the parent class. Of its virtual methods, a subclass may override start, stop,
 *   sink_event, src_event, query and transform_meta, and must chain up.
 * @flags: what the subclass does. Set them before cuv_filter_class_add_pads().
 * @output_memory: the caps feature of the one kind of memory that the source pad gives, or %NULL
 *   for whichever suits downstream. Set it before cuv_filter_class_add_pads().
 * @pool_buffers: the buffers that the source pad's pool starts with, besides those that downstream
 *   asks for. The default is enough for the host never to wait.
 * @transform_caps: Optional, and called from any thread. Given @caps of the pad in @direction,
 *   returns those that the other pad can then have, the preferred ones first. Neither has a memory
 *   feature. By default they are the same.
 * @fixate_caps: Optional. Given the fixed caps of the input, returns the best fixed caps within
 *   @allowed. Neither has a memory feature. By default it is the first.
 * @configure: Optional. Allocates all that @process needs, in place of what it had. It is called
 *   before the first frame, and before the next whenever the input's or the output's description
 *   has changed or cuv_filter_request_configure() has been called. Frames are still held only if
 *   the input's is the same.
 * @release: Optional. Frees what @configure allocated, when the element stops. It is also called if
 *   @configure has failed or has never run. All the stream's work has finished by then.
 * @restart: Optional. Forgets earlier frames, because the next does not follow them: after a seek
 *   or another flush, a new stream, a gap or an error. No frame is held any more.
 * @process: Enqueues the work for @input, and finishes any number of outputs. It must not wait for
 *   the device. @input is valid until it returns. Every #CuvImage that it is given is valid for
 *   the work that it enqueues, however late that runs.
 * @generate: Optional, for a subclass that makes many outputs of one input. After each @process it
 *   is called again and again, until it finishes no output or downstream refuses one. Each output
 *   is pushed before the next call, so the pool stays small.
 * @drain: Optional, for a subclass that holds frames. Finishes the next outputs without further
 *   input. It is called again and again until it finishes none, before new caps, a new segment or
 *   stream, a gap, and the end. Frames that are then still held are dropped.
 *
 * Since: 0.2
 */
struct _CuvFilterClass {
  GstBaseTransformClass parent_class;

  /*< public >*/
  CuvFilterFlags flags;
  const char *output_memory;
  guint pool_buffers;

  /**
   * CuvFilterClass::transform_caps:
   * @filter: the filter
   * @direction: the direction of the pad that has @caps
   * @caps: that pad's caps
   *
   * Returns: (transfer full): the other pad's caps
   */
  GstCaps *(*transform_caps) (CuvFilter *filter, GstPadDirection direction, GstCaps *caps);

  /**
   * CuvFilterClass::fixate_caps:
   * @filter: the filter
   * @input: the sink pad's caps
   * @allowed: the caps that the source pad can have, which are not empty
   *
   * Returns: (transfer full): the source pad's caps
   */
  GstCaps *(*fixate_caps) (CuvFilter *filter, GstCaps *input, GstCaps *allowed);

  gboolean (*configure) (CuvFilter *filter);
  void (*release) (CuvFilter *filter);
  void (*restart) (CuvFilter *filter);
  gboolean (*process) (CuvFilter *filter, GstBuffer *input);
  gboolean (*generate) (CuvFilter *filter);
  gboolean (*drain) (CuvFilter *filter);

  /*< private >*/
  gpointer _reserved[GST_PADDING_LARGE];
};

GType cuv_filter_get_type (void);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CuvFilter, gst_object_unref)

/**
 * cuv_filter_class_add_pads:
 * @klass: the class that is being initialised
 * @sink_caps: what the subclass takes, with no memory feature, such as a CUV_VIDEO_CAPS()
 * @src_caps: what it gives. If that is not video, use cuv_filter_acquire_bytes().
 *
 * Adds the two pad templates, with these caps in every kind of memory that can hold them. The
 * sink pad also takes the other raw formats, and converts each to the nearest of @sink_caps' on the
 * device. The source pad converts for an OpenGL or NVMM element that takes none of @src_caps'.
 *
 * Since: 0.2
 */
void cuv_filter_class_add_pads (CuvFilterClass *klass, const char *sink_caps, const char *src_caps);

/**
 * cuv_filter_get_stream:
 * @filter: a filter
 *
 * Returns: (transfer none): the stream for all of @filter's work, which knows the device. It stays
 *   the same from the first #CuvFilterClass.configure() until the element stops.
 *
 * Since: 0.2
 */
CuvStream *cuv_filter_get_stream (CuvFilter *filter);

/**
 * cuv_filter_get_input_desc:
 * @filter: a filter
 *
 * Returns: (transfer none): the format and size of the frames that come in
 *
 * Since: 0.2
 */
const CuvImageDesc *cuv_filter_get_input_desc (CuvFilter *filter);

/**
 * cuv_filter_get_output_desc:
 * @filter: a filter
 *
 * Returns: (transfer none): those of the frames that go out; the input's, if they are not video
 *
 * Since: 0.2
 */
const CuvImageDesc *cuv_filter_get_output_desc (CuvFilter *filter);

/**
 * cuv_filter_request_configure:
 * @filter: a filter
 *
 * Has #CuvFilterClass.configure() called before the next frame. Any thread may call this, with or
 * without the object lock.
 *
 * Since: 0.2
 */
void cuv_filter_request_configure (CuvFilter *filter);

/**
 * cuv_filter_set_latency:
 * @filter: a filter
 * @frames: how many later inputs an output waits for
 *
 * Reports the subclass's latency, which the caps' frame rate turns into time; without one, it is
 * taken to be 25 a second. Any thread may call this, without the object lock.
 *
 * Since: 0.2
 */
void cuv_filter_set_latency (CuvFilter *filter, guint frames);

/**
 * cuv_filter_set_pinned_access:
 * @filter: a filter
 * @access: how kernels read frames of the pool that is offered from now on
 *
 * Any thread may call this.
 *
 * Since: 0.2
 */
void cuv_filter_set_pinned_access (CuvFilter *filter, CuvPinnedAccess access);

/**
 * cuv_filter_set_always_processes:
 * @filter: a filter that has %CUV_FILTER_CONVERTS
 * @always: whether its settings give it work even between equal descriptions, as a flip does
 *
 * Without this, such frames reach #CuvFilterClass.process() only if they have a crop meta. Any
 * thread may call this.
 *
 * Since: 0.2
 */
void cuv_filter_set_always_processes (CuvFilter *filter, gboolean always);

/**
 * cuv_filter_read:
 * @filter: a filter
 * @frame: the input, or a frame that is held with its pixels
 * @image: (out caller-allocates): for the pixels, which must not be written
 *
 * Lets the work that is enqueued from now on read @frame. Memory that kernels can read is used
 * where it is; any other is uploaded, each time that this is called.
 *
 * Returns: whether it succeeded
 *
 * Since: 0.2
 */
gboolean cuv_filter_read (CuvFilter *filter, GstBuffer *frame, CuvImage *image);

/**
 * cuv_filter_read_flow:
 * @filter: a filter
 * @frame: the input, or a frame that is held with its pixels
 * @direction: the field to read
 * @flow: (out caller-allocates): for one plane of the frame's size, with two floats (u, v) for each
 *   pixel. The plane's data is %NULL for a frame that has no flow, such as the first.
 *
 * Like cuv_filter_read(), for the flow. It fails if nothing upstream computes that field, or if
 * something drops it on the way.
 *
 * Returns: whether it succeeded
 *
 * Since: 0.2
 */
gboolean cuv_filter_read_flow (
    CuvFilter *filter, GstBuffer *frame, CuvFlowDirection direction, CuvImage *flow);

/**
 * cuv_filter_read_confidence:
 * @filter: a filter
 * @frame: the input, or a frame that is held with its pixels
 * @direction: the flow whose confidence to read
 * @confidence: (out caller-allocates): for one plane of the frame's size, with a float from 0 to 1
 *   for each pixel. The plane's data is %NULL for a frame that has no flow, such as the first.
 *
 * Like cuv_filter_read_flow(), for the confidence. It also fails if the flow has none, so a filter
 * that can do without asks cuv_buffer_has_confidence() first.
 *
 * Returns: whether it succeeded
 *
 * Since: 0.2
 */
gboolean cuv_filter_read_confidence (
    CuvFilter *filter, GstBuffer *frame, CuvFlowDirection direction, CuvImage *confidence);

/**
 * cuv_filter_acquire_output:
 * @filter: a filter
 * @origin: the frame whose timestamps, flags and metas the output takes, as far as they still hold
 * @image: (out caller-allocates): for the pixels, all of which the subclass must write
 *
 * Returns: (transfer none) (nullable): a writable buffer for cuv_filter_finish_output(), or %NULL
 *   after an error. It is dropped unless it is finished before the virtual method returns.
 *
 * Since: 0.2
 */
GstBuffer *cuv_filter_acquire_output (CuvFilter *filter, GstBuffer *origin, CuvImage *image);

/**
 * cuv_filter_reuse_input:
 * @filter: a filter that has %CUV_FILTER_REUSES_INPUT, within #CuvFilterClass.process()
 * @image: (out caller-allocates) (optional): for the pixels, which must not be written
 *
 * Makes an output with the input's pixels and metas, for a subclass that only looks at the picture.
 * It is the input itself, unless downstream needs another kind of memory. Asking for @image here,
 * rather than from cuv_filter_read(), lets one upload serve both. Call it once for an input.
 *
 * Returns: (transfer none) (nullable): as from cuv_filter_acquire_output()
 *
 * Since: 0.2
 */
GstBuffer *cuv_filter_reuse_input (CuvFilter *filter, CuvImage *image);

/**
 * cuv_filter_acquire_bytes:
 * @filter: a filter whose output is not video
 * @origin: as for cuv_filter_acquire_output()
 * @size: the size of the output. Buffers are reused while it stays the same.
 * @data: (out) (transfer none): for its address in pinned memory, to which the stream can copy
 *
 * Until the virtual method returns, the host can also map the buffer without waiting for that copy.
 *
 * Returns: (transfer none) (nullable): as from cuv_filter_acquire_output()
 *
 * Since: 0.2
 */
GstBuffer *cuv_filter_acquire_bytes (
    CuvFilter *filter, GstBuffer *origin, gsize size, gpointer *data);

/**
 * cuv_filter_clear_flow:
 * @filter: a filter that computes flow
 * @output: an output that has not been finished
 *
 * Removes the flow that @output came with. If none is attached in its place, as on the first frame,
 * the filters downstream know that nothing is wrong.
 *
 * Since: 0.2
 */
void cuv_filter_clear_flow (CuvFilter *filter, GstBuffer *output);

/**
 * cuv_filter_attach_flow:
 * @filter: a filter
 * @output: an output that has not been finished
 * @direction: the field to add or replace
 * @previous_pts: the timestamp of the earlier of the flow's two frames
 * @flow: (out caller-allocates): for a field of the output's size, which the subclass must write
 *
 * Returns: whether it succeeded
 *
 * Since: 0.2
 */
gboolean cuv_filter_attach_flow (CuvFilter *filter, GstBuffer *output, CuvFlowDirection direction,
    GstClockTime previous_pts, CuvImage *flow);

/**
 * cuv_filter_attach_confidence:
 * @filter: a filter
 * @output: an output that has not been finished, and that has the flow in @direction
 * @direction: the flow to add a confidence to
 * @confidence: (out caller-allocates): for a float a pixel, which the subclass must write
 *
 * Returns: whether it succeeded
 *
 * Since: 0.2
 */
gboolean cuv_filter_attach_confidence (
    CuvFilter *filter, GstBuffer *output, CuvFlowDirection direction, CuvImage *confidence);

/**
 * cuv_filter_finish_output:
 * @filter: a filter
 * @output: (transfer none): an output that was acquired in this call of the virtual method
 *
 * Has @output pushed when the virtual method has returned, after those finished before it.
 *
 * Since: 0.2
 */
void cuv_filter_finish_output (CuvFilter *filter, GstBuffer *output);

/**
 * cuv_filter_attach_tensor:
 * @filter: a filter
 * @output: an output that has not been finished
 * @info: the tensor to add or replace
 * @values: (out) (transfer none): for the address of its values, which the subclass must write
 *
 * Returns: whether it succeeded
 *
 * Since: 0.2
 */
gboolean cuv_filter_attach_tensor (
    CuvFilter *filter, GstBuffer *output, const CuvTensorInfo *info, gpointer *values);

/**
 * cuv_filter_hold_input:
 * @filter: a filter, within #CuvFilterClass.process()
 * @with_pixels: whether the frame is to be read later. If not, only what an output takes from its
 *   origin is kept.
 *
 * Keeps the input for a later call. Serialized events that arrive after it wait until it has been
 * popped. Pixels in a producer's own buffers are copied to the device, so a camera never runs out.
 *
 * Returns: whether it succeeded
 *
 * Since: 0.2
 */
gboolean cuv_filter_hold_input (CuvFilter *filter, gboolean with_pixels);

/**
 * cuv_filter_get_n_held:
 * @filter: a filter
 *
 * Returns: the number of frames that are held
 *
 * Since: 0.2
 */
guint cuv_filter_get_n_held (CuvFilter *filter);

/**
 * cuv_filter_peek_held:
 * @filter: a filter
 * @index: a held frame's place, from 0 for the oldest
 *
 * Returns: (transfer none) (nullable): that frame, or %NULL if fewer are held
 *
 * Since: 0.2
 */
GstBuffer *cuv_filter_peek_held (CuvFilter *filter, guint index);

/**
 * cuv_filter_pop_held:
 * @filter: a filter
 *
 * Stops holding the oldest frame. The events that waited behind it follow the outputs that are
 * finished before the next pop, or before the virtual method returns. In a filter with latency,
 * controlled properties take their values for this frame's time.
 *
 * Returns: (transfer none) (nullable): the frame, which is valid until the virtual method returns,
 *   or %NULL if none is held
 *
 * Since: 0.2
 */
GstBuffer *cuv_filter_pop_held (CuvFilter *filter);

/**
 * cuv_filter_post_error:
 * @filter: a filter
 * @error: the failure, as one or more sentences without the last full stop
 * @file: the source file that met it
 * @function: the function
 * @line: the line
 *
 * Posts @error under the nearest GStreamer error code, with the device and the caps as its debug
 * text. Use CUV_FILTER_ERROR(), which fills in the place.
 *
 * Returns: %FALSE
 *
 * Since: 0.2
 */
gboolean cuv_filter_post_error (
    CuvFilter *filter, const GError *error, const char *file, const char *function, int line);

/**
 * CUV_FILTER_ERROR:
 * @filter: a filter
 * @error: a #GError
 *
 * Calls cuv_filter_post_error() for this line, and is %FALSE.
 *
 * Since: 0.2
 */
#define CUV_FILTER_ERROR(filter, error) \
  cuv_filter_post_error ((CuvFilter *) (filter), (error), __FILE__, G_STRFUNC, __LINE__)

G_END_DECLS
