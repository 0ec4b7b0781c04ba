# SPDX-License-Identifier: LGPL-2.1-or-later
"""cudatensor through DLPack, against OpenCV's blobFromImage()."""

import sys
import unittest
from importlib.util import find_spec

if not (find_spec("gi") and find_spec("cv2")):
    print("SKIP: needs gi and cv2")
    sys.exit(77)

import cudavision
import cv2
import numpy as np
from gi.repository import Gst

W, H = 120, 66
PICTURE = np.random.default_rng(1).integers(0, 256, (H, W, 3), np.uint8)


class Tensor(unittest.TestCase):
    def push(self, properties):
        source = cudavision.Source(f"video/x-raw,format=BGR,width={W},height={H}")
        pipeline = Gst.parse_launch(f"appsrc name=in ! cudatensor {properties} ! appsink name=out")
        self.addCleanup(pipeline.set_state, Gst.State.NULL)
        pipeline.get_by_name("in").set_property("caps", source.caps)
        pipeline.set_state(Gst.State.PLAYING)
        pipeline.get_by_name("in").emit("push-buffer", source.wrap(PICTURE))
        return pipeline

    def tensor(self, properties):
        sink = self.push(properties).get_by_name("out")
        return cudavision.tensor(sink.emit("try-pull-sample", 30 * Gst.SECOND))

    def test_as_blob_from_image(self):
        for size in ((32, 32), (W, H), (200, 50)):
            tensor = self.tensor(
                f"width={size[0]} height={size[1]} mean=<124,116,104> scale=<0.02>"
            )
            expected = cv2.dnn.blobFromImage(
                PICTURE.astype("f4"), 0.02, size, (124, 116, 104), swapRB=True
            )
            values = np.from_dlpack(tensor)
            self.assertTrue(values.flags.c_contiguous)
            np.testing.assert_allclose(values, expected, atol=1e-4)

    def test_halves_are_the_nearest(self):
        line = "layout=nhwc channel-order=bgr mean=<99.3> scale=<0.0000004,0.37,900>"
        singles = np.from_dlpack(self.tensor(line))
        halves = np.from_dlpack(self.tensor(f"{line} type=float16"))
        np.testing.assert_allclose(singles[0] / (4e-7, 0.37, 900), PICTURE - 99.3, atol=1e-3)
        with np.errstate(over="ignore"):
            np.testing.assert_array_equal(halves, singles.astype("f2"))

    def test_a_letterbox_maps_back(self):
        tensor = self.tensor("width=40 height=40 add-borders=true border-value=114 layout=nhwc")
        expected = np.full((40, 40, 3), 114.0)
        expected[9:31] = cv2.resize(PICTURE[..., ::-1].astype("f4"), (40, 22))
        np.testing.assert_allclose(np.from_dlpack(tensor)[0], expected, atol=1e-3)
        self.assertEqual((tensor.to_frame(0, 9), tensor.to_frame(40, 31)), ((0, 0), (W, H)))

    def test_a_wrong_list_is_refused_by_name(self):
        for name, value in (("mean", "<1,2>"), ("scale", "<a>")):
            bus = self.push(f'{name}="{value}"').get_bus()
            error = bus.timed_pop_filtered(30 * Gst.SECOND, Gst.MessageType.ERROR).parse_error()[0]
            self.assertIn(f"The {name} property needs one finite number", error.message)


if __name__ == "__main__":
    Gst.init([])
    unittest.main(verbosity=2)
