/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Of two elements with one name the last to register wins, silently, so exactly one plugin may
 * register it. We cannot ask: the scanner does not see the cached registry, and loading nvcodec
 * from plugin_init hangs. So we repeat the checks that nvcodec makes before it registers anything.
 */
#include "gst/names.h"

#include <dlfcn.h>
#include <gmodule.h>

#include "common/device/foreign.h"
#include "common/memory/compat.h"

#define NVCODEC_FILE "libgstnvcodec.so"
#define DECODER_LIBRARY "libnvcuvid.so.1"
#define ENCODER_LIBRARY "libnvidia-encode.so.1"

/* How far below each folder the registry looks. */
#define SCAN_DEPTH 10

static gboolean
folder_has_nvcodec (const char *path, int depth)
{
  g_autoptr (GDir) folder = g_dir_open (path, 0, NULL);

  for (const char *name; folder && (name = g_dir_read_name (folder));) {
    g_autofree char *child = g_build_filename (path, name, NULL);

    if (g_str_equal (name, NVCODEC_FILE) ||
        (depth > 0 && name[0] != '.' && folder_has_nvcodec (child, depth - 1)))
      return TRUE;
  }
  return FALSE;
}

static gboolean
path_has_nvcodec (const char *search_path)
{
  g_auto (GStrv) folders = g_strsplit (search_path ? search_path : "", G_SEARCHPATH_SEPARATOR_S, 0);

  for (char **folder = folders; *folder; folder++) {
    if (folder_has_nvcodec (*folder, SCAN_DEPTH))
      return TRUE;
  }
  return FALSE;
}

static const char *
get_versioned_env (const char *name)
{
  g_autofree char *versioned = g_strconcat (name, "_1_0", NULL);
  const char *value = g_getenv (versioned);

  return value ? value : g_getenv (name);
}

/* The folder of the library that holds @symbol. */
static char *
library_folder (void *symbol)
{
  Dl_info info;

  return dladdr (symbol, &info) ? g_path_get_dirname (info.dli_fname) : g_strdup ("/usr/lib");
}

static char *
default_plugin_path (void)
{
  g_autofree char *libdir = library_folder (gst_init);

  return g_strdup_printf ("%s/gstreamer-1.0/plugins" G_SEARCHPATH_SEPARATOR_S "%s/gstreamer-1.0",
      g_get_user_data_dir (), libdir);
}

static gboolean
library_loads (const char *name)
{
  GModule *module = g_module_open (name, G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);

  /* Like nvcodec we keep it: the driver's libraries are not made to be unloaded. */
  if (module)
    g_module_make_resident (module);
  return module != NULL;
}

gboolean
cuv_nvcodec_takes_names (GstPlugin *plugin)
{
  g_autofree char *default_path = default_plugin_path ();
  g_autofree char *libdir = library_folder (g_free);
  const char *system_path = get_versioned_env ("GST_PLUGIN_SYSTEM_PATH");

  gst_plugin_add_dependency_simple (plugin,
      "GST_PLUGIN_PATH_1_0:GST_PLUGIN_PATH:GST_PLUGIN_SYSTEM_PATH_1_0:GST_PLUGIN_SYSTEM_PATH",
      default_path, NVCODEC_FILE, GST_PLUGIN_DEPENDENCY_FLAG_RECURSE);
  gst_plugin_add_dependency_simple (plugin, "LD_LIBRARY_PATH:CUDA_VISIBLE_DEVICES", libdir,
      DECODER_LIBRARY "," ENCODER_LIBRARY, GST_PLUGIN_DEPENDENCY_FLAG_NONE);

  return cuv_nvcodec_can_have_upload () &&
      (library_loads (DECODER_LIBRARY) || library_loads (ENCODER_LIBRARY)) &&
      (path_has_nvcodec (get_versioned_env ("GST_PLUGIN_PATH")) ||
          path_has_nvcodec (system_path ? system_path : default_path)) &&
      cuv_cuda_device_count () > 0;
}
