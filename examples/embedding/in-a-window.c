/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudaglsink inside an application's window. GTK and Qt hand over a native handle in the same way.
 *
 *   in-a-window ['filesrc location=clip.mp4 ! decodebin'] */
#include <X11/Xlib.h>
#include <gst/video/videooverlay.h>

#include "example.h"

#define WIDTH 320
#define HEIGHT 240
#define MARGIN 40
#define BLUE 0x204080

int
main (int argc, char **argv)
{
  XInitThreads ();
  gst_init (&argc, &argv);

  Display *display = XOpenDisplay (NULL);
  if (!display)
    example_fail ("Cannot open the display. Set DISPLAY");

  Window window = XCreateSimpleWindow (display, DefaultRootWindow (display), 0, 0,
      WIDTH + 2 * MARGIN, HEIGHT + 2 * MARGIN, 0, 0, BLUE);
  Window video = XCreateSimpleWindow (display, window, MARGIN, MARGIN, WIDTH, HEIGHT, 0, 0, 0);

  XMapWindow (display, video);
  XMapWindow (display, window);
  XSync (display, False);

  /* On a Wayland desktop, GStreamer would otherwise take the handle for a Wayland surface. */
  g_setenv ("GST_GL_WINDOW", "x11", TRUE);

  GstElement *pipeline = example_launch ("%s ! cuvupload ! cudadilate ! cudaglsink name=sink",
      argc > 1 ? argv[1] : EXAMPLE_SOURCE " num-buffers=300");
  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (pipeline), "sink");

  gst_video_overlay_set_window_handle (GST_VIDEO_OVERLAY (sink), video);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  example_finish (pipeline);

  XCloseDisplay (display);
  return 0;
}
