/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* We take the names cudaupload and cudadownload exactly when upstream's nvcodec plugin does not. */
#include <dlfcn.h>
#include <glib/gstdio.h>
#include <unistd.h>

#include "tests/promises/observe.h"

/* Plugins, libraries and the registry of a made-up machine. */
static char *folder;

static void
set_installed (const char *name, gboolean installed)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  Dl_info any_library;

  g_assert_true (dladdr (standin_reset, &any_library));
  g_unlink (path);
  if (installed)
    g_assert_cmpint (symlink (any_library.dli_fname, path), ==, 0);
}

/* It is no library, so it registers nothing. A build for Tegra knows no codec's library. */
static void
install_nvcodec (gboolean has_codecs)
{
  g_autofree char *path = g_build_filename (folder, "libgstnvcodec.so", NULL);

  g_assert_true (g_file_set_contents (
      path, has_codecs ? "libcuda.so.1 libnvcuvid.so.1" : "libcuda.so.1", -1, NULL));
}

static gboolean
element_exists (const char *name, const char *standin)
{
  g_autofree char *libraries = g_strconcat (folder, ":", g_getenv ("LD_LIBRARY_PATH"), NULL);
  g_autofree char *registry = g_build_filename (folder, "registry.bin", NULL);
  g_auto (GStrv) env = g_get_environ ();
  const char *argv[] = { "gst-inspect-1.0", name, NULL };
  int status = -1;

  env = g_environ_setenv (env, "LD_LIBRARY_PATH", libraries, TRUE);
  env = g_environ_setenv (env, "GST_PLUGIN_SYSTEM_PATH_1_0", folder, TRUE);
  env = g_environ_setenv (env, "GST_REGISTRY", registry, TRUE);
  env = g_environ_setenv (env, "CUV_STANDIN", standin, TRUE);
  env = g_environ_setenv (
      env, "CUDA_VISIBLE_DEVICES", g_str_equal (standin, "none") ? "" : "0", TRUE);
  g_assert_true (g_spawn_sync (NULL, (char **) argv, env,
      G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL,
      NULL, NULL, &status, NULL));
  return status == 0;
}

/* The made-up nvcodec registers nothing, so a name that exists is ours. */
static void
assert_names (gboolean ours, const char *standin)
{
  ours = ours || !cuv_nvcodec_can_have_upload ();
  g_assert_cmpint (element_exists ("cudaupload", standin), ==, ours);
  g_assert_cmpint (element_exists ("cudadownload", standin), ==, ours);
  g_assert_true (element_exists ("cuvupload", standin));
  g_assert_true (element_exists ("cuvdownload", standin));
}

static void
set_machine (gboolean nvcodec, gboolean decoder, gboolean encoder)
{
  set_installed ("libgstnvcodec.so", FALSE);
  if (nvcodec)
    install_nvcodec (TRUE);
  set_installed ("libnvcuvid.so.1", decoder);
  set_installed ("libnvidia-encode.so.1", encoder);
  set_installed ("registry.bin", FALSE);
}

static void
test_theirs_with_either_library (void)
{
  set_machine (TRUE, TRUE, FALSE);
  assert_names (FALSE, "");
  set_machine (TRUE, FALSE, TRUE);
  assert_names (FALSE, "");
}

static void
test_ours_without_the_libraries (void)
{
  if (dlopen ("libnvcuvid.so.1", RTLD_LAZY) || dlopen ("libnvidia-encode.so.1", RTLD_LAZY)) {
    g_test_skip ("NVIDIA's video libraries are installed");
    return;
  }
  set_machine (TRUE, FALSE, FALSE);
  assert_names (TRUE, "");
}

static void
test_ours_without_a_gpu (void)
{
  set_machine (TRUE, TRUE, TRUE);
  assert_names (TRUE, "none");
}

/* The registry's cache stays, as it does for a user. */
static void
test_nvcodec_comes_and_goes (void)
{
  set_machine (FALSE, TRUE, TRUE);
  assert_names (TRUE, "");
  install_nvcodec (TRUE);
  assert_names (FALSE, "");
  set_installed ("libgstnvcodec.so", FALSE);
  assert_names (TRUE, "");
}

static void
test_theirs_on_tegra (void)
{
  set_machine (FALSE, FALSE, FALSE);
  install_nvcodec (FALSE);
  assert_names (FALSE, "");
}

/* nvcodec keeps what it registered in the first run, so the names must stay with their owner. */
static void
test_a_run_that_sees_no_gpu_changes_nothing (void)
{
  set_machine (TRUE, TRUE, TRUE);
  assert_names (TRUE, "none");
  assert_names (TRUE, "");

  set_machine (TRUE, TRUE, TRUE);
  assert_names (FALSE, "");
  assert_names (FALSE, "none");
  assert_names (FALSE, "");
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/theirs-with-either-library", test_theirs_with_either_library);
  g_test_add_func ("/ours-without-the-libraries", test_ours_without_the_libraries);
  g_test_add_func ("/ours-without-a-gpu", test_ours_without_a_gpu);
  g_test_add_func ("/theirs-on-tegra", test_theirs_on_tegra);
  g_test_add_func (
      "/a-run-that-sees-no-gpu-changes-nothing", test_a_run_that_sees_no_gpu_changes_nothing);
  g_test_add_func ("/nvcodec-comes-and-goes", test_nvcodec_comes_and_goes);

  folder = g_dir_make_tmp ("cuv-names-XXXXXX", NULL);
  int status = g_test_run ();
  set_machine (FALSE, FALSE, FALSE);
  g_rmdir (folder);
  return status;
}
