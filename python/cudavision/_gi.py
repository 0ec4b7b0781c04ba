# SPDX-License-Identifier: LGPL-2.1-or-later
"""GStreamer and libcuv, through introspection. A wheel brings its own libcuv and plugin."""

import ctypes
from pathlib import Path

import gi

gi.require_version("Gst", "1.0")
from gi.repository import GLib, Gst  # noqa: E402

__all__ = ["Cuv", "GLib", "Gst"]


def _load_bundle(folder: Path) -> None:
    """Loads each file by its path, so that no installed copy takes its place."""
    Gst.init([])
    registry = Gst.Registry.get()
    if installed := registry.find_plugin("cudavision"):
        if installed.is_loaded():
            raise ImportError(
                f"{installed.get_filename()} is already in use, and this package has a copy of "
                "its own. Import cudavision before making any of its elements"
            )
        registry.remove_plugin(installed)

    for pattern in ("libcuv-private-*.so", "libcuv-1.0.so*"):
        ctypes.CDLL(str(next(folder.glob(pattern))))
    Gst.Plugin.load_file(str(folder / "libgstcudavision.so"))

    gi.require_version("GIRepository", "2.0")
    from gi.repository import GIRepository

    GIRepository.Repository.prepend_search_path(str(folder))


if (_bundle := Path(__file__).with_name("lib")).is_dir():
    _load_bundle(_bundle)

gi.require_version("Cuv", "1.0")
from gi.repository import Cuv  # noqa: E402
