# SPDX-License-Identifier: LGPL-2.1-or-later
"""Print why tests were skipped, and the totals: summary.py TESTLOG_JSON.

Meson counts programs, so it shows a program that skipped some of its cases as passed.
"""

import json
import re
import sys
from collections import Counter
from pathlib import Path
from typing import List, Tuple


def cases(output: str) -> Tuple[int, List[str]]:
    """How many cases passed, and why others were skipped, from GLib's or unittest's output."""
    skips = re.findall(r"^ok \d+ .*# SKIP (.*)", output, re.MULTILINE)
    skips += re.findall(r"\.\.\. skipped ['\"](.*)['\"]$", output, re.MULTILINE)
    unittest_total = re.search(r"^Ran (\d+) test", output, re.MULTILINE)
    total = int(unittest_total[1]) if unittest_total else output.count("\nok ")
    return max(total, 1) - len(skips), skips


def main(log: Path) -> None:
    passed = failed = 0
    skipped: Counter[str] = Counter()

    for line in log.read_text("utf-8").splitlines():
        test = json.loads(line)
        output = test["stdout"] + test.get("stderr", "")
        if test["result"] == "SKIP":
            reason = re.search(r"SKIP:? (.*)", output)
            skipped[reason[1] if reason else test["name"]] += 1
        elif test["result"] == "OK":
            count, skips = cases(output)
            passed += count
            skipped.update(skips)
        else:
            failed += 1

    for text, count in skipped.most_common():
        print(f"Skipped {count}: {text}")
    print(f"{passed} passed, {failed} failed, {sum(skipped.values())} skipped")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
