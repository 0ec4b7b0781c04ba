/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cuv-extract: optical flow from collections of videos, with denseflow's options and files. */
#include <locale.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>

#include "tools/extract/gpus.h"
#include "tools/extract/libav.h"
#include "tools/extract/worker.h"

#define MAX_JOBS_PER_GPU 16
#define MAX_JOBS_FOR_FRAMES 64
#define MAX_THREADS_PER_JOB 8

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

/* @gpus is NULL for a step of 0, which is all the CPU's work. */
static int
extract_all (const Options *options, const GPtrArray *videos, const GArray *gpus)
{
  /* A job keeps one core busy with decoding and JPEG. The cores that are left help to decode. */
  int cores = count_cores (), n_gpus = gpus ? (int) gpus->len : 1;
  int each = CLAMP (cores / n_gpus, 1, gpus ? MAX_JOBS_PER_GPU : MAX_JOBS_FOR_FRAMES);
  int jobs = MIN (options->jobs ?: n_gpus * each, (int) videos->len);
  const Gpu none = { -1 };
  g_autoptr (GPtrArray) workers = g_ptr_array_new ();
  Run run = { options, videos, progress_new (options, (int) videos->len),
    MIN ((cores - 1) / MAX (jobs, 1) + 1, MAX_THREADS_PER_JOB), MAX (cores / n_gpus, 1) };

  for (int i = 0; i < jobs; i++) {
    const Gpu *gpu = gpus ? &g_array_index (gpus, Gpu, i % n_gpus) : &none;

    g_ptr_array_add (
        workers, worker_start (&run, gpu->id, i / n_gpus < MAX_JOBS_PER_GPU ? gpu->nvdec : NULL));
  }
  for (guint i = 0; i < workers->len; i++)
    g_thread_join (workers->pdata[i]);

  int failed = progress_finish (run.progress);
  return run.is_stopped ? EXIT_CANNOT_WRITE : failed ? EXIT_VIDEOS_FAILED : EXIT_DONE;
}

static GArray *
start_gpus (const Options *options, const GPtrArray *videos, GError **error)
{
  g_autoptr (GError) fallback = NULL;
  int most = MIN (options->jobs ?: G_MAXINT, (int) videos->len);
  GArray *gpus = gst_init_check (NULL, NULL, error)
      ? gpus_find (most, worker_can_use_nvdec (options), &fallback, error)
      : NULL;

  if (gpus && fallback)
    fprintf (
        stderr, "cuv-extract: Running on the CPU, which is much slower. %s.\n", fallback->message);
  return gpus;
}

int
main (int argc, char **argv)
{
  g_auto (Options) options = { 0 };
  g_autoptr (GPtrArray) videos = NULL;
  g_autoptr (GArray) gpus = NULL;
  g_autoptr (GError) error = NULL;

  setlocale (LC_CTYPE, "");
  setvbuf (stdout, NULL, _IOLBF, 0);
  /* A limit on file sizes is then an error like a full disk's. */
  signal (SIGXFSZ, SIG_IGN);
  /* The driver's default of 8 hardware queues would make the jobs' streams wait for each other. */
  g_setenv ("CUDA_DEVICE_MAX_CONNECTIONS", "32", FALSE);
  libav_init ();

  if (!options_parse (&options, argv, &error) || !(videos = video_plan (&options, &error)) ||
      (options.step && !(gpus = start_gpus (&options, videos, &error))))
    return cannot_start (error);
  return extract_all (&options, videos, gpus);
}
