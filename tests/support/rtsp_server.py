"""GStreamer's RTSP server on loopback, for the system's Python. Arguments: the port, or 0, and a pipeline to RTP."""

import sys

import gi

gi.require_version("Gst", "1.0")
gi.require_version("GstRtspServer", "1.0")
from gi.repository import GLib, Gst, GstRtspServer  # noqa: E402

Gst.init(None)
server, factory = GstRtspServer.RTSPServer(address="127.0.0.1", service=sys.argv[1]), GstRtspServer.RTSPMediaFactory()
factory.set_launch(f"( {sys.argv[2]} name=pay0 )")
server.get_mount_points().add_factory("/camera", factory)
server.attach(None)
print(server.get_bound_port(), flush=True)
GLib.MainLoop().run()
