/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/pixel/compiler.h"

#include <glib/gstdio.h>
#include <gmodule.h>

/* The first errors say what is wrong, and the rest follow from them. */
#define NVRTC_ERROR_INVALID_OPTION 5
#define MAX_LOG 2000

#define NVRTC_FUNCTIONS(X) \
  X (nvrtcCreateProgram, void **, const char *, const char *, int, const char **, const char **) \
  X (nvrtcCompileProgram, void *, int, const char **) \
  X (nvrtcGetProgramLogSize, void *, gsize *) \
  X (nvrtcGetProgramLog, void *, char *) \
  X (nvrtcGetPTXSize, void *, gsize *) \
  X (nvrtcGetPTX, void *, char *) \
  X (nvrtcDestroyProgram, void **)

static struct {
#define DECLARE(name, ...) int (*name) (__VA_ARGS__);
  NVRTC_FUNCTIONS (DECLARE)

  /* Since CUDA 11.1. Machine code runs on a driver that is older than NVRTC, and PTX does not. */
  DECLARE (nvrtcGetCUBINSize, void *, gsize *)
  DECLARE (nvrtcGetCUBIN, void *, char *)
} nvrtc;

static gpointer
load_nvrtc (gpointer unused)
{
  static const char *const names[] = { "libnvrtc.so", "/usr/local/cuda/lib64/libnvrtc.so",
    "libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2", "libnvrtc.so.10.2" };
  GModule *module = NULL;

  for (guint i = 0; !module && i < G_N_ELEMENTS (names); i++)
    module = g_module_open (names[i], G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);
  if (!module)
    return NULL;
  g_module_make_resident (module);

#define FIND(name, ...) &&g_module_symbol (module, #name, (gpointer *) &nvrtc.name)
  (void) (TRUE FIND (nvrtcGetCUBINSize, ) FIND (nvrtcGetCUBIN, ));
  return (TRUE NVRTC_FUNCTIONS (FIND)) ? module : NULL;
}

static void
report_log (const char *log, GError **error)
{
  g_autofree char *text = g_utf8_make_valid (log, (gssize) MIN (strlen (log), MAX_LOG));

  g_set_error (
      error, CUV_ERROR, CUV_ERROR_SETTINGS, "The code does not compile:\n%s", g_strchomp (text));
}

/* One of @program's results. */
static char *
fetch (void *program, int (*get_size) (void *, gsize *), int (*get) (void *, char *))
{
  gsize size = 0;

  get_size (program, &size);

  char *result = g_malloc0 (size + 1);
  get (program, result);
  return result;
}

/* A CuvModule. */
static gpointer
compile_for_gpu (const char *source, int sm, GError **error)
{
  static GOnce once = G_ONCE_INIT;
  CuvModule *module = NULL;
  void *program = NULL;

  if (!g_once (&once, load_nvrtc, NULL)) {
    g_set_error_literal (error, CUV_ERROR, CUV_ERROR_NO_DEVICE,
        "Compiling the code needs NVRTC (libnvrtc.so). Install the CUDA toolkit, or its "
        "cuda-nvrtc package, where the loader finds it");
    return NULL;
  }

  g_autofree char *target =
      g_strdup_printf ("--gpu-architecture=%s_%d", nvrtc.nvrtcGetCUBIN ? "sm" : "compute", sm);
  const char *options[] = { target, "--std=c++14", "-w", "--device-as-default-execution-space" };

  int result = nvrtc.nvrtcCreateProgram (&program, source, "cudakernel", 0, NULL, NULL);
  if (result == 0)
    result = nvrtc.nvrtcCompileProgram (program, G_N_ELEMENTS (options), options);

  if (result == NVRTC_ERROR_INVALID_OPTION) {
    g_set_error (error, CUV_ERROR, CUV_ERROR_NO_DEVICE,
        "This NVRTC cannot compile for compute capability %d.%d. Install that of a CUDA toolkit "
        "that supports the GPU",
        sm / 10, sm % 10);
  } else if (result == 0) {
    module = g_new (CuvModule, 1);
    *module = (CuvModule){ "the code",
      nvrtc.nvrtcGetCUBIN ? fetch (program, nvrtc.nvrtcGetCUBINSize, nvrtc.nvrtcGetCUBIN)
                          : fetch (program, nvrtc.nvrtcGetPTXSize, nvrtc.nvrtcGetPTX) };
  } else {
    g_autofree char *log = fetch (program, nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog);

    report_log (log, error);
  }
  nvrtc.nvrtcDestroyProgram (&program);
  return module;
}

/* A GModule. */
static gpointer
compile_for_cpu (const char *source, GError **error)
{
  g_autofree char *folder = g_dir_make_tmp ("cudakernel-XXXXXX", error);

  if (!folder)
    return NULL;

  g_autofree char *input = g_build_filename (folder, "step.cpp", NULL);
  g_autofree char *output = g_build_filename (folder, "step.so", NULL);
  const char *command[] = { "c++", "-std=c++14", "-O2", "-w", "-fno-strict-aliasing", "-shared",
    "-fPIC", "-o", output, input, NULL };
  g_autofree char *log = NULL;
  GModule *module = NULL;
  int status = 0;

  if (!g_file_set_contents (input, source, -1, error) ||
      !g_spawn_sync (NULL, (char **) command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, &log,
          &status, error))
    g_prefix_error (error, "Without a GPU, the code needs a C++ compiler. Install g++: ");
  else if (status != 0)
    report_log (log, error);
  else if (!(module = g_module_open (output, G_MODULE_BIND_LOCAL)))
    report_log (g_module_error (), error);

  g_unlink (input);
  g_unlink (output);
  g_rmdir (folder);
  return module;
}

gboolean
cuv_compile_step (
    CuvStep *step, CuvStream *stream, const char *source, const char *name, GError **error)
{
  static GMutex lock;
  static GHashTable *compiled;
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&lock);
  const CuvDeviceInfo *device = cuv_device_info (cuv_stream_device (stream));
  g_autofree char *key = g_strdup_printf ("%d %s", device->is_cuda ? device->sm : 0, source);

  if (!compiled)
    compiled = g_hash_table_new (g_str_hash, g_str_equal);

  gpointer module = g_hash_table_lookup (compiled, key);
  if (!module) {
    module = device->is_cuda ? compile_for_gpu (source, device->sm, error)
                             : compile_for_cpu (source, error);
    if (!module)
      return FALSE;
    g_hash_table_insert (compiled, g_steal_pointer (&key), module);
  }

  *step = (CuvStep){ name };
  if (device->is_cuda)
    return cuv_steps_load (step, step, 1, stream, module, error);
  if (!g_module_symbol (module, name, (gpointer *) &step->on_cpu))
    report_log (g_module_error (), error);
  return step->on_cpu != NULL;
}
