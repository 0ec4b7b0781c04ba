/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cuv-extract: optical flow from collections of videos, with denseflow's options and files. */
#include <locale.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>

#include "tools/extract/nvdec.h"
#include "tools/extract/worker.h"

#define MAX_JOBS_PER_GPU 12

enum {
  EXIT_DONE,
  EXIT_VIDEOS_FAILED,
  EXIT_CANNOT_START,
  EXIT_CANNOT_WRITE,
};

static int
cannot_start (const GError *error)
{
  fprintf (stderr, "cuv-extract: %s.\n", error->message);
  return EXIT_CANNOT_START;
}

/* Slurm grants cores by affinity, which GLib's own count ignores before 2.80. */
static int
count_cores (void)
{
  cpu_set_t set;

  return sched_getaffinity (0, sizeof set, &set) == 0 ? CPU_COUNT (&set)
                                                      : (int) g_get_num_processors ();
}

static guint64
count_bytes (const GPtrArray *videos)
{
  guint64 bytes = 0;

  for (guint i = 0; i < videos->len; i++)
    bytes += ((const Video *) videos->pdata[i])->bytes;
  return bytes;
}

static int
extract_all (const Options *options, const GPtrArray *videos)
{
  g_autoptr (GError) error = NULL, fallback = NULL;
  int most = MIN (options->jobs ?: G_MAXINT, (int) videos->len);
  g_autoptr (GArray) gpus = gpus_find (most, &fallback, &error);

  if (!gpus)
    return cannot_start (error);
  if (fallback)
    fprintf (
        stderr, "cuv-extract: Running on the CPU, which is much slower. %s.\n", fallback->message);
  nvdec_rank (count_bytes (videos));

  /* A job keeps one core busy with JPEG, and needs part of another to decode. */
  int n_gpus = (int) gpus->len;
  int jobs = options->jobs ?: n_gpus * CLAMP (count_cores () * 3 / 4 / n_gpus, 1, MAX_JOBS_PER_GPU);
  g_autoptr (GPtrArray) workers = g_ptr_array_new ();
  Run run = { options, videos, progress_new (options, (int) videos->len) };

  for (int i = 0; i < MIN (jobs, most); i++)
    g_ptr_array_add (workers, worker_start (&run, &g_array_index (gpus, Gpu, i % n_gpus)));
  for (guint i = 0; i < workers->len; i++)
    g_thread_join (workers->pdata[i]);

  int failed = progress_finish (run.progress);
  return run.is_stopped ? EXIT_CANNOT_WRITE : failed ? EXIT_VIDEOS_FAILED : EXIT_DONE;
}

int
main (int argc, char **argv)
{
  g_auto (Options) options = { 0 };
  g_autoptr (GPtrArray) videos = NULL;
  g_autoptr (GError) error = NULL;

  setlocale (LC_CTYPE, "");
  setvbuf (stdout, NULL, _IOLBF, 0);
  /* A limit on file sizes is then an error like a full disk's. */
  signal (SIGXFSZ, SIG_IGN);
  /* The driver's default of 8 hardware queues would make the jobs' streams wait for each other. */
  g_setenv ("CUDA_DEVICE_MAX_CONNECTIONS", "32", FALSE);

  if (!options_parse (&options, argv, &error) || !(videos = video_plan (&options, &error)) ||
      !gst_init_check (NULL, NULL, &error))
    return cannot_start (error);
  return extract_all (&options, videos);
}
