# SPDX-License-Identifier: LGPL-2.1-or-later
"""rtsp-camera.py FILE PORT: serves an MP4 on this machine alone, and prints the port."""

import sys

import gi

gi.require_version("Gst", "1.0")
gi.require_version("GstRtspServer", "1.0")
from gi.repository import GLib, Gst, GstRtspServer  # noqa: E402

Gst.init(None)
factory = GstRtspServer.RTSPMediaFactory()
factory.set_launch(f"filesrc location={sys.argv[1]} ! qtdemux ! rtph264pay name=pay0")
server = GstRtspServer.RTSPServer(address="127.0.0.1", service=sys.argv[2])
server.get_mount_points().add_factory("/camera", factory)
server.attach()
print(server.get_bound_port(), flush=True)
GLib.MainLoop().run()
