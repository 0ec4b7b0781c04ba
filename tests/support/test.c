/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tests/support/test.h"

#include <stdlib.h>

#include "common/device/kernel.h"
#include "tests/support/leaks.h"

#ifdef __SANITIZE_ADDRESS__
/* GLib leaks as it starts, so leaks count only from test_init(). Suppressions would need whole
 * stacks, which make the tests ten times slower. */
__attribute__ ((used, section (".preinit_array"))) static void (*at_start) (void) = __lsan_disable;
#endif

static CuvDevice *device;

void
test_init (int *argc, char ***argv)
{
  g_autoptr (GError) error = NULL;

  g_test_init (argc, argv, NULL);
  __lsan_enable ();
  g_setenv ("CUV_BACKEND", "cpu", FALSE);

  device = cuv_device_open (CUV_DEVICE_AUTO, NULL, &error);
  if (!device) {
    g_print ("1..0 # SKIP %s\n", error->message);
    exit (TEST_EXIT_SKIP);
  }
  g_test_message ("on %s", cuv_device_info (device)->name);
}

CuvDevice *
test_device (void)
{
  return device;
}

static CuvStream *
ensure_stream (CuvStream **stream, CuvDevice *on)
{
  g_autoptr (GError) error = NULL;

  if (!*stream)
    *stream = cuv_stream_new (on, &error);
  g_assert_no_error (error);
  return *stream;
}

CuvStream *
test_stream (void)
{
  static CuvStream *stream;

  return ensure_stream (&stream, device);
}

CuvStream *
test_cpu_stream (void)
{
  static CuvStream *stream;

  return ensure_stream (&stream, cuv_device_cpu ());
}

gboolean
test_is_emulated (void)
{
  return g_str_has_prefix (cuv_device_info (device)->name, "Stand-in");
}

char *
test_data_path (const char *name)
{
  const char *folder = g_getenv ("CUV_TEST_DATA");
  g_autofree char *path = folder ? g_build_filename (folder, name, NULL) : NULL;

  if (path && g_file_test (path, G_FILE_TEST_EXISTS))
    return g_steal_pointer (&path);

  g_autofree char *reason = g_strdup_printf ("%s is not under $CUV_TEST_DATA", name);
  g_test_skip (reason);
  return NULL;
}

static void
wait_at_gate (const void *args, int first, int end)
{
  g_autoptr (GAsyncQueue) gate = *(const gpointer *) args;

  g_async_queue_timeout_pop (gate, 10 * G_TIME_SPAN_SECOND);
}

TestGate *
test_gate_new (CuvStream *stream)
{
  gpointer gate = g_async_queue_ref (g_async_queue_new ());

  cuv_stream_run_rows (stream, wait_at_gate, 1, &gate, sizeof gate);
  return gate;
}

void
test_gate_open (TestGate *gate)
{
  g_async_queue_push ((GAsyncQueue *) gate, gate);
  g_async_queue_unref ((GAsyncQueue *) gate);
}
