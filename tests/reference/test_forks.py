# SPDX-License-Identifier: LGPL-2.1-or-later
"""cudastabilize beside sound and behind a tee, with default queues: it must reach the end."""

import shutil
import subprocess
import tempfile
import unittest

FRAMES = 75
STEADY = "cudaupload ! cudaflowtvl1 quality=fast scales=1 ! cudastabilize ! cudadownload"
COUNTED = "identity name=counter silent=false"
DEMUX = "filesrc location=clip.mp4 ! qtdemux name=d d.video_0 ! queue ! decodebin"

LINES = {
    "sound": f"{DEMUX} ! {STEADY} ! {COUNTED} ! fakesink d.audio_0 ! queue ! fakesink",
    "in sync": f"filesrc location=clip.mp4 ! decodebin name=d ! video/x-raw ! queue ! {STEADY} ! "
    f"{COUNTED} ! fakesink sync=true d. ! audio/x-raw ! queue ! fakesink sync=true",
    "muxer": f"{DEMUX} ! {STEADY} ! {COUNTED} ! jpegenc ! queue ! matroskamux name=m ! fakesink "
    "d.audio_0 ! queue ! m.audio_0",
    "tee": f"{DEMUX} ! tee name=t ! queue ! fakesink t. ! queue ! {STEADY} ! {COUNTED} ! fakesink",
    "side by side": f"{DEMUX} ! tee name=t ! queue ! compositor name=c ! fakesink "
    f"t. ! queue ! {STEADY} ! {COUNTED} ! c.",
}


@unittest.skipUnless(shutil.which("ffmpeg"), "needs ffmpeg")
class Forks(unittest.TestCase):
    def test_every_frame_comes_out(self):
        with tempfile.TemporaryDirectory() as folder:
            sources = "-f lavfi -i testsrc2=s=32x32:r=30 -f lavfi -i sine"
            make = f"ffmpeg -v error {sources} -t {FRAMES / 30} clip.mp4"
            subprocess.run(make.split(), cwd=folder, check=True)
            for name, line in LINES.items():
                with self.subTest(name):
                    command = ["gst-launch-1.0", "-v", *line.split()]
                    log = subprocess.check_output(command, cwd=folder, text=True, timeout=90)
                    self.assertEqual(log.count("counter: last-message = chain"), FRAMES)


if __name__ == "__main__":
    unittest.main()
