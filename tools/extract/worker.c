/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/extract/worker.h"

#include "tools/extract/chain.h"
#include "tools/extract/encode.h"
#include "tools/extract/error.h"
#include "tools/extract/jpeg.h"
#include "tools/extract/reader.h"
#include "tools/extract/store.h"

/* Results wait this many frames before they are saved, so the GPU works while the CPU encodes. */
#define LAG 2
/* A longer step would keep more frames than NVDEC has. */
#define MAX_NVDEC_STEP 4

G_STATIC_ASSERT (CHAIN_HELD >= 2 * (LAG + 1));

typedef struct {
  Run *run;
  int gpu;
  Nvdec *nvdec; /* or NULL */
  Chain *chain;
} Worker;

/* The pass through one video. */
typedef struct {
  Worker *worker;
  Reader *reader;
  Store *store;
  GQueue pictures; /* of Picture: those at which flows are yet to start */
  GQueue outputs; /* of GstSample, by frame and then by series */
  int frames_read, saved;
  double fraction; /* as much as the progress has been told */
} Pass;

static void
count_saved (Pass *pass)
{
  double share = reader_fraction (pass->reader) - pass->fraction;

  pass->saved++;
  pass->fraction += share;
  progress_advance (pass->worker->run->progress, share);
}

static gboolean
save_frame (Pass *pass, const Picture *picture, GError **error)
{
  g_autoptr (GBytes) contents = jpeg_encode (picture, error);

  if (!contents || !store_write (pass->store, 0, pass->saved, contents, error))
    return FALSE;
  count_saved (pass);
  return TRUE;
}

static gboolean
save_oldest (Pass *pass, GError **error)
{
  for (int series = 0; series < chain_count_series (pass->worker->chain); series++) {
    g_autoptr (GstSample) sample = g_queue_pop_head (&pass->outputs);
    g_autoptr (GBytes) contents = encode (sample, pass->worker->run->options->type, error);

    if (!contents || !store_write (pass->store, series, pass->saved, contents, error))
      return FALSE;
  }
  count_saved (pass);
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

/* Consumes @picture. cudaflowtvl1 pairs each frame with the one before, so a longer step gives it
 * each pair anew. */
static gboolean
start_flow (Pass *pass, Picture *picture, GError **error)
{
  Chain *chain = pass->worker->chain;
  const int distance = ABS (pass->worker->run->options->step), index = pass->frames_read++;
  int width, height;

  g_queue_push_tail (&pass->pictures, picture);
  if (index < distance)
    return TRUE;

  g_autoptr (Picture) earlier = g_queue_pop_head (&pass->pictures);
  reader_output_size (pass->reader, &width, &height);
  return chain_configure (chain, width, height, error) &&
      ((distance == 1 && index > 1) || chain_restart (chain, earlier, error)) &&
      chain_push (chain, picture, &pass->outputs, error);
}

/* FALSE with no @error if the run has been stopped. */
static gboolean
take_all_frames (Pass *pass, GError **error)
{
  Run *run = pass->worker->run;

  while (!g_atomic_int_get (&run->is_stopped)) {
    g_autoptr (Picture) picture = reader_next (pass->reader, error);

    if (!picture)
      return !*error && save_all_but (pass, 0, error);
    if (run->options->step == 0 ? !save_frame (pass, picture, error)
                                : !start_flow (pass, g_steal_pointer (&picture), error) ||
                !save_all_but (pass, LAG, error))
      return FALSE;
  }
  return FALSE;
}

/* The number of frames or flows written, or -1. */
static int
make_pass (Worker *self, Reader *reader, Store *store, GError **error)
{
  Pass pass = { self, reader, store };
  gboolean ok = take_all_frames (&pass, error);

  while (pass.pictures.length)
    picture_free (g_queue_pop_head (&pass.pictures));
  while (pass.outputs.length)
    gst_sample_unref (g_queue_pop_head (&pass.outputs));
  chain_release (self->chain);
  progress_retract (self->run->progress, pass.fraction);
  return ok ? pass.saved : -1;
}

static char *
describe_place (const Worker *self, const Reader *reader)
{
  if (self->gpu < 0)
    return g_strdup ("on the CPU");
  return g_strdup_printf (
      "on device %d%s", self->gpu, reader_uses_nvdec (reader) ? ", with NVDEC" : "");
}

static void
extract (Worker *self, const Video *video, GError **error)
{
  Run *run = self->run;
  g_autoptr (GPtrArray) files = video_files (video, error);
  g_autoptr (Store) store = files ? store_open (run->options, video, files, error) : NULL;

  if (!store)
    return;
  if (store_is_finished (store)) {
    progress_skipped (run->progress, video);
    return;
  }

  g_autoptr (Reader) reader =
      reader_open (run->options, video, files, run->threads, self->nvdec, error);
  int count = reader ? make_pass (self, reader, store, error) : -1;

  /* The CPU has the last word on whatever went wrong with NVDEC. */
  if (reader && reader_uses_nvdec (reader) &&
      g_error_matches (*error, EXTRACT_ERROR, EXTRACT_ERROR_FAILED)) {
    g_clear_error (error);
    reader_free (reader);
    reader = reader_open (run->options, video, files, run->threads, NULL, error);
    count = reader && store_discard (store, error) ? make_pass (self, reader, store, error) : -1;
  }
  if (count < 0 || !store_commit (store, count, error))
    return;

  g_autofree char *where = describe_place (self, reader);
  if (reader_damage (reader))
    progress_warn (run->progress, video, reader_damage (reader));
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

  self->chain = chain_new (run->options, self->gpu);
  while (!g_atomic_int_get (&run->is_stopped)) {
    guint index = g_atomic_int_add (&run->next, 1);

    if (index >= run->videos->len)
      break;
    take_video (self, run->videos->pdata[index]);
  }
  chain_free (self->chain);
  g_clear_pointer (&self->nvdec, nvdec_free);
  return NULL;
}

gboolean
worker_can_use_nvdec (const Options *options)
{
  return !options->no_nvdec && !reader_follows_denseflow (options) &&
      ABS (options->step) <= MAX_NVDEC_STEP;
}

GThread *
worker_start (Run *run, int gpu, AVBufferRef *nvdec)
{
  Worker *self = g_new (Worker, 1);

  *self = (Worker){ run, gpu,
    nvdec ? nvdec_new (nvdec, run->cores, ABS (run->options->step) + CHAIN_HELD) : NULL };
  return g_thread_new ("worker", work, self);
}
