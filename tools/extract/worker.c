/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/extract/worker.h"

#include "tools/extract/chain.h"
#include "tools/extract/decoder.h"
#include "tools/extract/encode.h"
#include "tools/extract/error.h"
#include "tools/extract/store.h"

/* Results wait this many frames before they are saved, so the GPU works while the CPU encodes. */
#define LAG 2

typedef struct {
  Run *run;
  const Gpu *gpu;
  Decoder *decoder;
  Chain *chain;
} Worker;

/* One pass through a video. */
typedef struct {
  Worker *worker;
  Store *store;
  GQueue frames; /* of GstSample: those at which flows are yet to start */
  GQueue outputs; /* of GstSample, by frame and then by series */
  int frames_read, saved;
  double fraction; /* as much as the progress has been told */
} Pass;

static gboolean
save_oldest (Pass *pass, GError **error)
{
  Run *run = pass->worker->run;

  for (int series = 0; series < chain_count_series (pass->worker->chain); series++) {
    g_autoptr (GstSample) sample = g_queue_pop_head (&pass->outputs);
    g_autoptr (GBytes) contents = encode (sample, run->options->type, error);

    if (!contents || !store_write (pass->store, series, pass->saved, contents, error))
      return FALSE;
  }
  pass->saved++;

  double share = decoder_fraction (pass->worker->decoder) - pass->fraction;
  pass->fraction += share;
  progress_advance (run->progress, share);
  return TRUE;
}

static gboolean
save_all_but (Pass *pass, guint lag, GError **error)
{
  while (pass->outputs.length > lag * chain_count_series (pass->worker->chain)) {
    if (!save_oldest (pass, error))
      return FALSE;
  }
  return TRUE;
}

/* cudaflowtvl1 pairs each frame with the one before, so a longer step gives it each pair anew. */
static gboolean
take_frame (Pass *pass, GstSample *frame, GError **error)
{
  Chain *chain = pass->worker->chain;
  const int distance = ABS (pass->worker->run->options->step), index = pass->frames_read++;

  if (index == 0 &&
      !chain_configure (
          chain, gst_sample_get_caps (frame), decoder_quarter_turns (pass->worker->decoder), error))
    return FALSE;
  if (distance == 1 && index == 0)
    return chain_restart (chain, frame, error);

  if (distance > 1) {
    g_queue_push_tail (&pass->frames, gst_sample_ref (frame));
    if (index < distance)
      return TRUE;

    g_autoptr (GstSample) earlier = g_queue_pop_head (&pass->frames);
    if (!chain_restart (chain, earlier, error))
      return FALSE;
  }
  return chain_push (chain, frame, &pass->outputs, error);
}

/* FALSE with no @error if the run has been stopped. */
static gboolean
take_all_frames (Pass *pass, GError **error)
{
  while (!g_atomic_int_get (&pass->worker->run->is_stopped)) {
    g_autoptr (GstSample) frame = decoder_next (pass->worker->decoder, error);

    if (!frame)
      return !*error && save_all_but (pass, 0, error);
    if (!take_frame (pass, frame, error) || !save_all_but (pass, LAG, error))
      return FALSE;
  }
  return FALSE;
}

static void
drop_samples (GQueue *queue)
{
  while (queue->length)
    gst_sample_unref (g_queue_pop_head (queue));
}

/* The number of frames or flows written, or -1. @nvdec says whether NVDEC may decode, and then
 * whether it did. */
static int
make_pass (Worker *self, const Video *video, GPtrArray *files, Store *store, gboolean *nvdec,
    GError **error)
{
  Pass pass = { self, store };
  gboolean ok =
      decoder_open (self->decoder, video, files, *nvdec, error) && take_all_frames (&pass, error);

  drop_samples (&pass.frames);
  drop_samples (&pass.outputs);
  progress_retract (self->run->progress, pass.fraction);
  *nvdec = decoder_is_nvdec (self->decoder);
  decoder_close (self->decoder);
  return ok ? pass.saved : -1;
}

static void
extract (Worker *self, const Video *video, GError **error)
{
  Run *run = self->run;
  g_autoptr (GPtrArray) files = video_files (video, error);
  g_autoptr (Store) store = files ? store_open (run->options, video, files, error) : NULL;
  gboolean nvdec = TRUE;

  if (!store)
    return;
  if (store_is_finished (store)) {
    progress_skipped (run->progress, video);
    return;
  }

  /* NVDEC lacks some profiles and sizes, and cannot tell those from damage. The CPU can. */
  int count = make_pass (self, video, files, store, &nvdec, error);
  if (nvdec && *error && !g_error_matches (*error, EXTRACT_ERROR, EXTRACT_ERROR_DISK)) {
    g_clear_error (error);
    nvdec = FALSE;
    if (store_discard (store, error))
      count = make_pass (self, video, files, store, &nvdec, error);
    g_prefix_error (error, "NVDEC failed on it, and then the CPU: ");
  }
  if (count < 0 || !store_commit (store, count, error))
    return;

  g_autofree char *where = self->gpu->id < 0
      ? g_strdup ("on the CPU")
      : g_strdup_printf ("on device %d%s", self->gpu->id, nvdec ? " with NVDEC" : "");
  progress_extracted (run->progress, video, count, where);
}

static void
take_video (Worker *self, const Video *video)
{
  g_autoptr (GError) error = video->error ? g_error_copy (video->error) : NULL;

  if (!error)
    extract (self, video, &error);
  if (g_error_matches (error, EXTRACT_ERROR, EXTRACT_ERROR_DISK))
    g_atomic_int_set (&self->run->is_stopped, TRUE);
  if (error)
    progress_failed (self->run->progress, video, error);
}

static gpointer
work (gpointer data)
{
  g_autofree Worker *self = data;
  Run *run = self->run;

  self->decoder = decoder_new (self->gpu);
  self->chain = chain_new (run->options, self->gpu);
  while (!g_atomic_int_get (&run->is_stopped)) {
    guint index = g_atomic_int_add (&run->next, 1);

    if (index >= run->videos->len)
      break;
    take_video (self, run->videos->pdata[index]);
  }
  chain_free (self->chain);
  decoder_free (self->decoder);
  return NULL;
}

GThread *
worker_start (Run *run, const Gpu *gpu)
{
  Worker *self = g_new (Worker, 1);

  *self = (Worker){ run, gpu };
  return g_thread_new ("worker", work, self);
}
