/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Fails each driver call of a pipeline's life in turn, each in a process of its own. The outcome
 * must be an error that names the failure, or the very frames of a run without one. */
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/pipeline.h"
#include "tests/support/standin/standin.h"

#define SOURCE MOVING_SOURCE " num-buffers=2 ! video/x-raw,format=NV12,width=8,height=8 ! "
#define FLOW "cudaflowtvl1 quality=fast scales=1 warps=1 iterations=2 ! "
#define GL "video/x-raw(memory:GLMemory)"
#define ON_GL_DEVICE "cuda-device-id=" G_STRINGIFY (STANDIN_GL_DEVICE)

/* The first argument chooses one. Between them they have every kind of element. */
static const struct {
  const char *name, *line;
} lives[] = {
  { "filters",
      SOURCE "cuvupload ! " FLOW "cudadilate ! cudaflowview mode=overlay ! cudawarp angle=9 ! "
             "cuvdownload ! fakesink name=sink" },
  { "analysis",
      SOURCE "cuvupload measure-time=true ! " FLOW "tee name=t ! cudaflowenc ! "
             "fakesink async=false t. ! cudamotiondetect draw=true ! cudastabilize lookahead=1 ! "
             "cuvconvert ! video/x-raw(memory:CUDAMemory),format=BGRx,width=6 ! cuvdownload ! "
             "fakesink name=sink async=false" },
  { "temporal",
      MOVING_SOURCE " num-buffers=2 ! video/x-raw,format=v210,width=8,height=8,framerate=30/1 ! "
                    "cudaflowtvl1 quality=opencv scales=1 warps=1 iterations=1 direction=both ! "
                    "cudadenoise ! cudainterpolate ! video/x-raw,framerate=60/1 ! "
                    "fakesink name=sink" },
  { "steps",
      SOURCE "capssetter caps=video/x-raw,interlace-mode=interleaved ! cudablur ! "
             "cudathreshold method=otsu ! cudatensor width=4 height=4 ! cuvdownload ! "
             "fakesink name=sink" },
  { "textures",
      SOURCE "glupload ! " GL " ! cudadilate " ON_GL_DEVICE " ! " GL " ! gldownload ! "
             "video/x-raw ! fakesink name=sink" },
  { "display", SOURCE "cuvupload " ON_GL_DEVICE " ! cudaglsink sync=false" },
};

static const char *line;

#define PATIENCE_S 120
#define LINGER_MS 3000
#define ILLEGAL_ADDRESS 700

#define NAME(name, ...) #name,
static const char *const calls[] = { CUV_CUDA_REQUIRED (NAME) CUV_CUDA_OPTIONAL (NAME) };

typedef struct {
  const char *call;
  guint64 nth;
  CUresult result;
  gboolean sticks;
} Fault;

typedef struct {
  char error[1024], frames[1024];
  gboolean has_failed;
  int leaks;
  guint64 counts[G_N_ELEMENTS (calls)];
} Outcome;

static GstBusSyncReply
note_first_error (GstBus *bus, GstMessage *message, gpointer data)
{
  static GMutex lock;
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&lock);
  g_autoptr (GError) error = NULL;
  Outcome *outcome = data;

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR && !*outcome->error) {
    gst_message_parse_error (message, &error, NULL);
    g_snprintf (outcome->error, sizeof outcome->error, "%s: %s", GST_MESSAGE_SRC_NAME (message),
        error->message);
  }
  return GST_BUS_PASS;
}

/* What the driver was to free when it failed stays: at most that one thing. */
static int
leaks_allowed (Fault fault)
{
  if (!fault.call)
    return 0;
  if (fault.sticks)
    return G_MAXINT;
  return strstr (fault.call, "Free") || strstr (fault.call, "Destroy") ||
      strstr (fault.call, "Unregister") || g_str_has_prefix (fault.call, "cuCtx");
}

static void
live_a_life (Fault fault, Outcome *outcome)
{
  GstElement *pipeline = pipeline_new ("%s", line);
  GPtrArray *samples = pipeline_keep (pipeline, "sink");

  /* Also one from the stop, which empties the bus. */
  gst_bus_set_sync_handler (GST_ELEMENT_BUS (pipeline), note_first_error, outcome, NULL);
  g_free (pipeline_try (pipeline));

  if (!*outcome->error) {
    g_autofree char *frames = samples_describe (samples);

    g_strlcpy (outcome->frames, frames, sizeof outcome->frames);
  }
  gst_object_unref (pipeline);

  /* OpenGL's thread may still hold the last texture. */
  for (int ms = 0; ms < LINGER_MS && standin_live_resources () > leaks_allowed (fault); ms++)
    g_usleep (1000);

  outcome->has_failed = standin_has_failed ();
  outcome->leaks = standin_live_resources ();
  for (guint i = 0; i < G_N_ELEMENTS (calls); i++)
    outcome->counts[i] = standin_count (calls[i]);
}

/* This process has no thread but the main one, and has not touched the driver. */
static Outcome
run_with (Fault fault)
{
  Outcome *shared =
      mmap (NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  pid_t child = fork ();
  int status = -1;

  if (child == 0) {
    alarm (PATIENCE_S);
    standin_fail (fault.call, fault.nth, fault.result, fault.sticks);
    live_a_life (fault, shared);
    _exit (0);
  }
  waitpid (child, &status, 0);
  if (status != 0)
    g_error ("a crash or a hang (%#x) after call %d of %s", status, (int) fault.nth, fault.call);

  Outcome outcome = *shared;
  munmap (shared, sizeof *shared);
  return outcome;
}

static Outcome clean;

static void
check (Fault fault)
{
  Outcome outcome = run_with (fault);
  const char *problem = NULL;

  /* How often a call is made can depend on timing, but not whether it is. */
  if (fault.nth == 1 && !outcome.has_failed)
    problem = "it did not fail";
  else if (*outcome.error && !strstr (outcome.error, "CUDA_ERROR_ILLEGAL_ADDRESS"))
    problem = "the error does not name it";
  else if (!*outcome.error && !g_str_equal (outcome.frames, clean.frames))
    problem = "the frames are wrong, with no error";
  else if (outcome.leaks > leaks_allowed (fault))
    problem = "something has leaked";

  if (problem) {
    g_printerr ("call %d of %s: %s. %s\n", (int) fault.nth, fault.call, problem, outcome.error);
    g_test_fail ();
  }
}

/* Nearly every call is between a push and a pop of the context, and a failed push is that call's
 * failure again. So without `-m slow` those two take only a sample, as do the polls of a wait. */
static void
test_each_call (gconstpointer data)
{
  guint i = GPOINTER_TO_UINT (data);
  gboolean is_sampled = !g_test_slow () &&
      (g_str_has_prefix (calls[i], "cuCtx") || g_str_equal (calls[i], "cuEventQuery"));

  for (guint64 nth = 1; nth <= clean.counts[i]; nth += is_sampled ? clean.counts[i] / 30 + 1 : 1)
    check ((Fault){ calls[i], nth, ILLEGAL_ADDRESS });
}

/* On a GPU, the first news of a kernel's fault comes from a later call. */
static void
test_a_fault_that_sticks_is_reported (void)
{
  static const char *const where[] = { "cuLaunchKernel", "cuEventRecord", "cuMemcpy2DAsync" };

  for (guint i = 0; i < G_N_ELEMENTS (where); i++) {
    for (guint64 nth = 1; nth <= 4; nth++) {
      Outcome outcome = run_with ((Fault){ where[i], nth, ILLEGAL_ADDRESS, TRUE });

      g_assert_true (outcome.has_failed);
      g_assert_nonnull (strstr (outcome.error, "an illegal memory access"));
    }
  }
}

static void
assert_error (Fault fault, const char *pattern)
{
  Outcome outcome = run_with (fault);

  if (!g_pattern_match_simple (pattern, outcome.error))
    g_error ("expected \"%s\", but got: %s", pattern, outcome.error);
}

static void
test_errors_say_what_to_do (void)
{
  g_autofree char *model = g_strdup (g_getenv ("CUV_STANDIN"));

  /* That is the download's pool, which a Nano does without. */
  if (!model)
    assert_error ((Fault){ "cuMemHostAlloc", 5, CUDA_ERROR_OUT_OF_MEMORY, TRUE },
        "cuv*: Cannot allocate * of pinned memory*out of memory*");
  assert_error (
      (Fault){ model ? "cuMemAlloc" : "cuMemAllocAsync", 1, CUDA_ERROR_OUT_OF_MEMORY, TRUE },
      "cuvupload*: Cannot allocate * of device memory*out of memory*smaller frames*");
  assert_error (
      (Fault){ "cuModuleLoadData", 1, CUDA_ERROR_NO_BINARY_FOR_GPU }, "*(sm_*Rebuild*gpu_archs*");

  g_setenv ("CUV_STANDIN", "old", TRUE);
  assert_error ((Fault){ 0 }, "*CUDA 9.2. Install one for CUDA 10.2 or later*");
  g_setenv ("CUV_STANDIN", model ? model : "", TRUE);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (guint i = 0; argc == 2 && i < G_N_ELEMENTS (lives); i++) {
    if (g_str_equal (argv[1], lives[i].name))
      line = lives[i].line;
  }
  if (!line) {
    g_printerr ("Usage: faults filters|analysis|temporal|steps|textures|display\n");
    return 2;
  }

  gst_init (NULL, NULL);
  gst_object_unref (pipeline_new ("%s", line)); /* loads the plugins, once */

  clean = run_with ((Fault){ 0 });
  g_assert_cmpstr (clean.error, ==, "");
  g_assert_cmpint (clean.leaks, ==, 0);

  for (guint i = 0; i < G_N_ELEMENTS (calls); i++) {
    g_autofree char *path =
        g_strdup_printf ("/each-call/%s-%d-times", calls[i], (int) clean.counts[i]);

    if (clean.counts[i] > 0)
      g_test_add_data_func (path, GUINT_TO_POINTER (i), test_each_call);
  }
  if (line == lives[0].line) {
    g_test_add_func ("/a-fault-that-sticks-is-reported", test_a_fault_that_sticks_is_reported);
    g_test_add_func ("/errors-say-what-to-do", test_errors_say_what_to_do);
  }
  return g_test_run ();
}
