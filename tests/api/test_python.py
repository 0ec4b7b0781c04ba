# SPDX-License-Identifier: LGPL-2.1-or-later
"""DLPack both ways: with NumPy on the CPU back end, and with PyTorch and CuPy on a GPU."""

import gc
import importlib
import os
import subprocess
import sys
import time
import unittest
import weakref
from importlib.util import find_spec

ON_GPU = os.environ.get("CUV_BACKEND") == "cuda"
NEEDED = ("gi", "numpy", "torch", "cupy") if ON_GPU else ("gi", "numpy")
if not all(find_spec(name) for name in NEEDED):
    print("SKIP: needs", ", ".join(NEEDED))
    sys.exit(77)

import cudavision  # noqa: E402
import numpy as np  # noqa: E402
from gi.repository import GLib, Gst  # noqa: E402

W, H = 70, 46
COPY = "cudadilate kernel-width=1 kernel-height=1"
PLANES = {
    "GRAY8": [("u1", H, W)],
    "GRAY16_LE": [("u2", H, W)],
    "GRAY32F": [("f4", H, W)],
    "RGB": [("u1", H, W, 3)],
    "BGRx": [("u1", H, W, 4)],
    "YUY2": [("u1", H, W, 2)],
    "NV12": [("u1", H, W), ("u1", H // 2, W // 2, 2)],
    "I420": [("u1", H, W), ("u1", H // 2, W // 2), ("u1", H // 2, W // 2)],
}


def noise(dtype, *shape):
    return (np.random.default_rng(len(shape)).random(shape) * 255).astype(dtype)


def new_source(name, width=W, height=H):
    media = "video/x-cuv-float" if name == "GRAY32F" else "video/x-raw"
    return cudavision.Source(f"{media},format={name},width={width},height={height}")


class WithOptions:
    """Adds arguments to __dlpack__() that older consumers do not pass."""

    def __init__(self, plane, **options):
        self.plane, self.options = plane, options

    def __dlpack_device__(self):
        return self.plane.__dlpack_device__()

    def __dlpack__(self, **options):
        return self.plane.__dlpack__(**{**options, **self.options})


class AnyLibrary:
    """Subclasses give from_dlpack(), put() to the device and get() from it."""

    def start(self, source, line):
        pipeline = Gst.parse_launch(f"appsrc name=in ! {line} ! appsink name=out sync=false")
        self.addCleanup(pipeline.set_state, Gst.State.NULL)
        pipeline.get_by_name("in").set_property("caps", source.caps)
        pipeline.set_state(Gst.State.PLAYING)

        def run(*arrays):
            pipeline.get_by_name("in").emit("push-buffer", source.wrap(*arrays))
            return pipeline.get_by_name("out").emit("try-pull-sample", 30 * Gst.SECOND)

        return run

    def test_each_layout_goes_in_and_comes_out(self):
        for name, layouts in PLANES.items():
            with self.subTest(name):
                planes = [noise(*layout) for layout in layouts]
                sample = self.start(new_source(name), COPY)(*map(self.put, planes))
                for index, plane in enumerate(planes):
                    out = self.get(self.from_dlpack(cudavision.frame(sample, index)))
                    self.assertEqual(out.dtype, plane.dtype)
                    np.testing.assert_array_equal(out, plane)

    def test_a_view_is_shared_rather_than_copied(self):
        whole = self.put(np.zeros((H, 2 * W, 3), "u1"))
        sample = self.start(new_source("RGB"), "cuvupload")(whole[:, 5 : 5 + W])
        seen = self.from_dlpack(cudavision.frame(sample))
        whole[7, 5, 1] = 99
        self.assertEqual(np.argwhere(self.get(seen) == 99).tolist(), [[7, 0, 1]])

    def test_flow_has_its_sign_and_units(self):
        y, x = np.mgrid[:H, :W]
        run = self.start(new_source("GRAY32F"), "cudaflowtvl1 quality=fast confidence=true")
        first, second = (
            run(
                self.put((0.5 + 0.2 * np.sin((x - u) / 4) + 0.2 * np.sin((y - v) / 5)).astype("f4"))
            )
            for u, v in ((0, 0), (3, -2))
        )
        self.assertIsNone(cudavision.flow(first))
        flow = self.get(self.from_dlpack(cudavision.flow(second)))
        self.assertEqual(flow.shape, (H, W, 2))
        np.testing.assert_allclose(np.median(flow, axis=(0, 1)), (3, -2), atol=0.1)
        with self.assertRaisesRegex(GLib.Error, "direction"):
            cudavision.flow(second, backward=True)

        # The last columns leave the frame.
        self.assertIsNone(cudavision.confidence(first))
        confidence = self.get(self.from_dlpack(cudavision.confidence(second)))
        self.assertEqual((confidence.shape, confidence.dtype), ((H, W), "f4"))
        self.assertGreater(np.median(confidence), 0.8)
        self.assertLess(np.median(confidence[:, -1]), 0.3)

    def test_an_array_keeps_its_frame_from_the_pool(self):
        run = self.start(new_source("GRAY8"), COPY)
        kept = self.from_dlpack(cudavision.frame(run(self.put(np.full((H, W), 1, "u1")))))
        for i in range(40):
            if i == 20:
                allocations = cudavision.stats()["allocations"]
            self.from_dlpack(cudavision.frame(run(self.put(np.full((H, W), 2, "u1")))))
        self.assertTrue((self.get(kept) == 1).all())
        self.assertLessEqual(cudavision.stats()["allocations"], allocations + 2)

    def test_a_copy_shares_nothing(self):
        mine = self.put(noise("u1", H, W))
        plane = cudavision.frame(self.start(new_source("GRAY8"), "cuvupload")(mine))
        copy = self.from_dlpack(WithOptions(plane, copy=True))
        np.testing.assert_array_equal(plane.to_numpy(), noise("u1", H, W))
        mine[:] = 0
        np.testing.assert_array_equal(self.get(copy), noise("u1", H, W))

    def test_wrong_arrays_are_refused_by_name(self):
        source = new_source("GRAY8")
        for arrays, text in (
            ([noise("f4", H, W)], "must be uint8 .* not float32"),
            ([noise("u1", W, H)], r"shape \(46, 70\), not uint8 of shape \(70, 46\)"),
            ([], "has 1 planes"),
        ):
            with self.assertRaisesRegex(ValueError, text):
                source.wrap(*map(self.put, arrays))
        with self.assertRaisesRegex(ValueError, "contiguous"):
            source.wrap(self.put(noise("u1", W, H)).T)


@unittest.skipIf(ON_GPU, "NumPy is for the CPU back end")
class NumPy(AnyLibrary, unittest.TestCase):
    from_dlpack = staticmethod(np.from_dlpack)
    put = get = staticmethod(np.array)

    def test_a_read_only_array(self):
        array = np.frombuffer(noise("u1", H, W).tobytes(), "u1").reshape(H, W)
        sample = self.start(new_source("GRAY8"), COPY)(array)
        np.testing.assert_array_equal(np.from_dlpack(cudavision.frame(sample)), array)

    def test_a_buffer_keeps_its_array_and_then_lets_go(self):
        array = noise("u1", H, W)
        watch = weakref.ref(array)
        buffer = new_source("GRAY8").wrap(array)
        del array
        self.assertIsNotNone(watch())
        del buffer
        gc.collect()
        self.assertIsNone(watch())


class Misuse(unittest.TestCase):
    def test_a_source_before_gst_init(self):
        program = "import cudavision; cudavision.Source('video/x-raw,format=RGB,width=4,height=4')"
        done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
        self.assertIn("RuntimeError: GStreamer is not initialised", done.stderr)


class OnGpu(AnyLibrary):
    """Subclasses also give new_stream(), and stall() to keep the current one busy."""

    def test_streams_are_ordered_and_the_host_does_not_wait(self):
        run = self.start(new_source("GRAY8"), COPY)
        mine = self.put(np.zeros((H, W), "u1"))
        for value in (1, 2):  # the first round loads the kernels
            with self.new_stream():
                self.stall()
                mine[:] = value
                start = time.monotonic()
                sample = run(mine)
            with self.new_stream():
                out = self.from_dlpack(cudavision.frame(sample))
                enqueued = time.monotonic() - start
                self.assertTrue((self.get(out) == value).all())
        self.assertLess(enqueued, (time.monotonic() - start) / 2)

    def test_pageable_memory_is_refused(self):
        with self.assertRaisesRegex(GLib.Error, "pageable"):
            new_source("GRAY8").wrap(noise("u1", H, W))

    def check_goes_through(self, array):
        sample = self.start(new_source("RGBA", 64, H), COPY)(array)
        self.assertTrue((self.get(self.from_dlpack(cudavision.frame(sample))) == 7).all())


if ON_GPU:
    torch, cupy = importlib.import_module("torch"), importlib.import_module("cupy")
    STALL_CYCLES = 400_000_000

    class PyTorch(OnGpu, unittest.TestCase):
        from_dlpack = staticmethod(torch.from_dlpack)
        put = staticmethod(lambda array: torch.from_numpy(array).cuda())
        get = staticmethod(lambda tensor: tensor.cpu().numpy())
        new_stream = staticmethod(lambda: torch.cuda.stream(torch.cuda.Stream()))
        stall = staticmethod(lambda: torch.cuda._sleep(STALL_CYCLES))

        def test_a_graph_can_be_captured_while_frames_flow(self):
            pipeline = Gst.parse_launch("videotestsrc ! cuvupload ! cudadilate name=d ! fakesink")
            self.addCleanup(pipeline.set_state, Gst.State.NULL)
            pipeline.set_state(Gst.State.PLAYING)
            pipeline.get_state(Gst.CLOCK_TIME_NONE)

            graph, count = torch.cuda.CUDAGraph(), torch.zeros(1, device="cuda")
            with torch.cuda.graph(graph):
                count += 1
                before = cudavision.stats()["frames"]
                time.sleep(0.3)
                self.assertGreater(cudavision.stats()["frames"], before + 10)
            graph.replay()
            self.assertEqual(count.item(), 1)
            self.assertIsNone(pipeline.get_bus().pop_filtered(Gst.MessageType.ERROR))

        def test_pinned_memory(self):
            self.check_goes_through(torch.full((H, 64, 4), 7, dtype=torch.uint8).pin_memory())

        def test_a_tensor_larger_than_the_allocators_pages(self):
            new_source("RGBA", 7680, 4320).wrap(torch.empty(4320, 7680, 4, device="cuda").byte())

    class CuPy(OnGpu, unittest.TestCase):
        from_dlpack = staticmethod(cupy.from_dlpack)
        put = staticmethod(cupy.asarray)
        get = staticmethod(cupy.asnumpy)
        new_stream = staticmethod(lambda: cupy.cuda.Stream(non_blocking=True))

        def stall(self):
            with torch.cuda.stream(torch.cuda.ExternalStream(cupy.cuda.get_current_stream().ptr)):
                torch.cuda._sleep(STALL_CYCLES)

        def test_the_threads_default_stream_is_ordered(self):
            run = self.start(new_source("GRAY8"), COPY)
            mine = self.put(np.zeros((H, W), "u1"))
            for value in (1, 2):
                with self.new_stream():
                    self.stall()
                    mine[:] = value
                    sample = run(mine)
                with cupy.cuda.Stream.ptds as stream:
                    self.assertEqual(stream.ptr, 2)
                    out = self.from_dlpack(cudavision.frame(sample))
                    self.assertTrue((self.get(out) == value).all())

        def test_memory_goes_back_to_the_system(self):
            def reserved():
                runtime = cupy.cuda.runtime
                pool = runtime.deviceGetDefaultMemPool(0)
                return runtime.memPoolGetAttribute(pool, runtime.cudaMemPoolAttrReservedMemCurrent)

            gc.collect()
            pipeline = Gst.parse_launch("videotestsrc ! cuvupload ! cudaflowtvl1 ! fakesink")
            pipeline.set_state(Gst.State.PAUSED)
            pipeline.get_state(Gst.CLOCK_TIME_NONE)
            self.assertGreater(reserved(), 0)
            pipeline.set_state(Gst.State.NULL)
            self.assertEqual(reserved(), 0)

        def test_managed_memory(self):
            array = cupy.ndarray((H, 64, 4), "u1", cupy.cuda.malloc_managed(H * 64 * 4))
            array.fill(7)
            self.check_goes_through(array)


if __name__ == "__main__":
    Gst.init([])
    unittest.main(verbosity=2)
