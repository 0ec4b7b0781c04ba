/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Of two elements with one name the last to register wins, silently, so exactly one plugin may
 * register it. The registry knows which, once it is built. But the scanner that builds it does not
 * see the cached part, and loading nvcodec from plugin_init hangs. There we repeat the checks that
 * nvcodec makes before it registers anything.
 *
 * What nvcodec registers stays cached until its file changes, whatever GPUs and libraries later
 * runs can see. Our answer has to last exactly as long, so it depends on that file alone. */
#include "gst/names.h"

#include <dlfcn.h>
#include <gmodule.h>
#include <string.h>

#include "common/device/foreign.h"
#include "common/memory/compat.h"

#define NVCODEC_FILE "libgstnvcodec.so"
#define DECODER_LIBRARY "libnvcuvid.so.1"
#define ENCODER_LIBRARY "libnvidia-encode.so.1"

/* How far below each folder the registry looks. */
#define SCAN_DEPTH 10

static char *
find_in_folder (const char *path, int depth)
{
  g_autoptr (GDir) folder = g_dir_open (path, 0, NULL);
  char *found = NULL;

  for (const char *name; !found && folder && (name = g_dir_read_name (folder));) {
    g_autofree char *child = g_build_filename (path, name, NULL);

    if (g_str_equal (name, NVCODEC_FILE))
      found = g_steal_pointer (&child);
    else if (depth > 0 && name[0] != '.')
      found = find_in_folder (child, depth - 1);
  }
  return found;
}

/* nvcodec's file, or NULL. */
static char *
find_in_path (const char *search_path)
{
  g_auto (GStrv) folders = g_strsplit (search_path ? search_path : "", G_SEARCHPATH_SEPARATOR_S, 0);
  char *found = NULL;

  for (char **folder = folders; !found && *folder; folder++)
    found = find_in_folder (*folder, SCAN_DEPTH);
  return found;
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

/* Since 1.26 it can be built for Tegra, with no codecs. It then has no use for their libraries. */
static gboolean
has_the_libraries_it_needs (const char *path)
{
  g_autoptr (GMappedFile) file = g_mapped_file_new (path, FALSE, NULL);

  return file &&
      (!memmem (g_mapped_file_get_contents (file), g_mapped_file_get_length (file), DECODER_LIBRARY,
           strlen (DECODER_LIBRARY)) ||
          library_loads (DECODER_LIBRARY) || library_loads (ENCODER_LIBRARY));
}

gboolean
cuv_nvcodec_takes_names (GstPlugin *plugin)
{
  g_autofree char *default_path = default_plugin_path ();
  g_autoptr (GstObject) upload =
      (GstObject *) gst_registry_lookup_feature (gst_registry_get (), "cudaupload");
  g_autoptr (GstObject) nvcodec =
      (GstObject *) gst_registry_find_plugin (gst_registry_get (), "nvcodec");

  gst_plugin_add_dependency_simple (plugin,
      "GST_PLUGIN_PATH_1_0:GST_PLUGIN_PATH:GST_PLUGIN_SYSTEM_PATH_1_0:GST_PLUGIN_SYSTEM_PATH",
      default_path, NVCODEC_FILE, GST_PLUGIN_DEPENDENCY_FLAG_RECURSE);

  if (upload || nvcodec)
    return upload &&
        g_strcmp0 (gst_plugin_feature_get_plugin_name (GST_PLUGIN_FEATURE (upload)),
            gst_plugin_get_name (plugin)) != 0;

  g_autofree char *file = find_in_path (get_versioned_env ("GST_PLUGIN_PATH"))
      ?: find_in_path (get_versioned_env ("GST_PLUGIN_SYSTEM_PATH") ?: default_path);

  return file && cuv_nvcodec_can_have_upload () && has_the_libraries_it_needs (file) &&
      cuv_cuda_device_count () > 0;
}
