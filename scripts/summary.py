# SPDX-License-Identifier: LGPL-2.1-or-later
"""Print why tests were skipped or failed, and the totals: summary.py TESTLOG_JSON...

Meson counts programs, so it shows a program that skipped some of its cases as passed.
"""

import json
import re
import sys
from collections import Counter
from pathlib import Path
from typing import List, Tuple

LAST_LINES = 12


def cases(output: str) -> Tuple[int, List[str]]:
    """How many cases passed, and why others were skipped, from GLib's or unittest's output."""
    skips = re.findall(r"^ok \d+ .*# SKIP (.*)", output, re.MULTILINE)
    skips += re.findall(r"\.\.\. skipped ['\"](.*)['\"]$", output, re.MULTILINE)
    unittest_total = re.search(r"^Ran (\d+) test", output, re.MULTILINE)
    total = int(unittest_total[1]) if unittest_total else output.count("\nok ")
    return max(total, 1) - len(skips), skips


def describe_failure(name: str, stdout: str, stderr: str) -> str:
    lines = stdout.splitlines()[-LAST_LINES:] + stderr.splitlines()[-LAST_LINES:]
    return "\n    ".join([name, *lines])


def main(logs: List[Path]) -> None:
    passed = 0
    failures: List[str] = []
    skipped: Counter[str] = Counter()

    for log in logs:
        for line in log.read_text("utf-8").splitlines():
            test = json.loads(line)
            stdout, stderr = test["stdout"], test.get("stderr", "")
            if test["result"] == "SKIP":
                reason = re.search(r"SKIP:? (.*)", stdout + stderr)
                skipped[reason[1] if reason else test["name"]] += 1
            elif test["result"] == "OK":
                count, skips = cases(stdout + stderr)
                passed += count
                skipped.update(skips)
            else:
                name = f"{test['result']} in {log.parent.parent.name}: {test['name']}"
                failures.append(describe_failure(name, stdout, stderr))

    for text, count in skipped.most_common():
        print(f"Skipped {count}: {text}")
    for failure in failures:
        print(failure)
    print(f"{passed} passed, {len(failures)} failed, {sum(skipped.values())} skipped")


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]])
