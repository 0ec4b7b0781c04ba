# SPDX-License-Identifier: LGPL-2.1-or-later
"""The manual against the plugin: its launch lines run, and it names all that the plugin has."""

import os
import re
import shlex
import shutil
import sys
import tempfile
import time
import unittest
from collections import Counter, defaultdict
from pathlib import Path

try:
    import gi

    gi.require_version("Gst", "1.0")
    from gi.repository import Gst
except (ImportError, ValueError):
    print("SKIP: needs PyGObject with GStreamer")
    sys.exit(77)

ROOT = Path(__file__).resolve().parents[2]
PAGES = {
    path: path.read_text("utf-8") for path in [*ROOT.glob("README.md"), *ROOT.glob("docs/*.md")]
}
FRAMES = 2

# What takes the place of an element that needs hardware or another build, and of its properties.
STAND_INS = {
    "cudaconvert": "cuvconvert",
    "nv3dsink": "fakesink",
    "nvarguscamerasrc": "videotestsrc is-live=true",
    "nvh264dec": "avdec_h264 ! cuvupload",
    "nvh264enc": "cuvdownload ! videoconvert ! openh264enc",
    "nvv4l2camerasrc": "videotestsrc is-live=true",
    "nvv4l2decoder": "avdec_h264",
    "nvv4l2h264enc": "videoconvert ! openh264enc",
    "nvvideoconvert": "videoconvert",
    "nvvidconv": "videoconvert ! videoscale",
    "spotlight": "identity",  # packaging/test.sh builds and runs examples/element
    "v4l2src": "videotestsrc is-live=true",
}


def launch_lines(text):
    for block in re.findall(r"^ *```sh\n(.*?)^ *```", text, re.MULTILINE | re.DOTALL):
        for line in re.findall(r"gst-launch-1\.0 +(?:-\S+ +)*(.*)", block.replace("\\\n", " ")):
            yield shlex.split(line, comments=True)


def without_hardware(words):
    result, replaced = [], False
    for word in words:
        if replaced and word != "!":
            continue
        if word.startswith("image/jpeg") and result[-3:-2] == ["videotestsrc"]:
            result += ["jpegenc", "!"]
        replaced = word in STAND_INS
        result += STAND_INS[word].split() if replaced else [word.replace("(memory:NVMM)", "")]
    return result


def play(words, frames):
    """Until the end, or until every sink has had so many frames. Returns what each one had."""
    pipeline = Gst.parse_launchv_full(words, None, Gst.ParseFlags.FATAL_ERRORS)
    pads = [child.sinkpads[0] for child in pipeline.children if child.flags & Gst.ElementFlags.SINK]
    seen = Counter()
    deadline = time.monotonic() + 120

    def count(pad, info):
        seen[pad] += 1
        return Gst.PadProbeReturn.OK

    for pad in pads:
        pad.add_probe(Gst.PadProbeType.BUFFER, count)
    pipeline.set_state(Gst.State.PLAYING)
    try:
        while any(seen[pad] < frames for pad in pads) and time.monotonic() < deadline:
            end = pipeline.get_bus().timed_pop_filtered(
                Gst.SECOND // 50, Gst.MessageType.ERROR | Gst.MessageType.EOS
            )
            if end:
                assert end.type == Gst.MessageType.EOS, end.parse_error()
                break
    finally:
        pipeline.set_state(Gst.State.NULL)
    return [seen[pad] for pad in pads]


def recorded_properties():
    """{element: {property: the values of an enumeration}}"""
    elements = defaultdict(dict)
    record = Path(__file__).with_name("interface.txt").read_text("utf-8")
    for element, name, rest in re.findall(r"^(\w+) property ([\w-]+): ([^,\n]*)", record, re.M):
        elements[element][name] = re.findall(r"([\w-]+)=", rest)
    return elements


def code_words(text):
    """The words that a page sets as code, outside its examples."""
    prose = re.sub(r"```.*?```", "", text, flags=re.DOTALL)
    return set(re.findall(r"[\w-]+", " ".join(re.findall(r"`([^`]*)`", prose))))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", PAGES.get(page.resolve(), ""), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


class Manual(unittest.TestCase):
    def test_launch_lines_run(self):
        Gst.init([])
        folder = tempfile.mkdtemp()
        self.addCleanup(shutil.rmtree, folder)
        os.chdir(folder)
        for files in ("tests/calibrations", "examples/kernels"):
            shutil.copytree(ROOT / files, files)
        clip = (
            "videotestsrc num-buffers=8 ! openh264enc ! h264parse ! mp4mux name=mux ! "
            "filesink location=clip.mp4 audiotestsrc num-buffers=12 ! avenc_aac ! mux."
        )
        play(clip.split(), sys.maxsize)
        for index in range(8):
            Path(f"{index}.nv12").write_bytes(bytes(1920 * 1080 * 3 // 2))

        lines = [(page, words) for page, text in PAGES.items() for words in launch_lines(text)]
        self.assertTrue(lines)
        for page, words in lines:
            with self.subTest(page=page.name, line=" ".join(words)):
                self.assertGreaterEqual(min(play(without_hardware(words), FRAMES)), FRAMES)

    def test_every_element_and_property_is_documented(self):
        elements = recorded_properties()
        pages = [code_words(text) for text in PAGES.values()]
        missing = []
        shared = set.intersection(*map(set, elements.values()))

        for element, properties in elements.items():
            its_pages = [words for words in pages if element in words]
            missing += [] if its_pages else [element]
            for name, values in properties.items():
                if not any(
                    {name, *values} <= words for words in (pages if name in shared else its_pages)
                ):
                    missing.append(f"{element} {name} {' '.join(values)}")
        self.assertFalse(missing, "No page names these together")

    def test_every_documented_property_exists(self):
        known = {name for properties in recorded_properties().values() for name in properties}
        for page, text in PAGES.items():
            for table in re.findall(r"^\| Property \|.*\n((?:\|.*\n)+)", text, re.MULTILINE):
                cells = "".join(row.split("|")[1] for row in table.splitlines())
                self.assertFalse(set(re.findall(r"`([\w-]+)", cells)) - known, page.name)

    def test_links_lead_somewhere(self):
        broken = []
        for page, text in PAGES.items():
            for name, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", text):
                target = page.parent / name if name else page
                if not target.exists() or (anchor and anchor not in anchors(target)):
                    broken.append(f"{page.name}: {name}#{anchor}")
        self.assertFalse(broken)

    def test_named_files_exist(self):
        folders = "benchmarks|common|examples|gst|kernels|packaging|python|scripts|tests|tools"
        missing = [
            f"{page.name}: {name}"
            for page, text in PAGES.items()
            for name in re.findall(rf"`((?:{folders})/[\w./-]*)", text)
            if "NAME" not in name and not (ROOT / name).exists()
        ]
        self.assertFalse(missing)

    def test_the_walk_quotes_the_example(self):
        source = (ROOT / "examples/element/spotlight.c").read_text("utf-8")
        quoted = re.findall(r"```c\n(.*?)```", PAGES[ROOT / "docs/extending.md"], re.DOTALL)
        self.assertTrue(quoted)
        for line in "".join(quoted).splitlines():
            self.assertIn(line.strip(), source)


if __name__ == "__main__":
    unittest.main(verbosity=2)
