"""Retake the pictures in docs/img, from three of the samples: python scripts/screenshots.py"""

import gzip
import importlib
import sys
import tempfile
from pathlib import Path

from fairaudit.experiments.samples import ADULT, PAYROLL, PROCESS

ROOT = Path(__file__).resolve().parent.parent
HEIGHTS = {"Question": 1350, "Overview": 1150, "Groups": 1330, "People": 1600, "Repair": 1040, "Report": 1020}


def main() -> None:
    sys.path.append(str(ROOT / "tests"))
    driver = importlib.import_module("browser")
    with driver.chromium() as browser, driver.dashboard() as (address, _), tempfile.TemporaryDirectory() as folder:
        (table := Path(folder) / "adult.csv").write_bytes(gzip.decompress(ADULT.path.read_bytes()))
        visitor = driver.Visitor(browser, address)
        visitor.upload(table, then="45,222 rows")
        visitor.screenshot(ROOT / "docs" / "img" / "data.png", 900)
        for page, height in HEIGHTS.items():
            visitor.go(page)
            if page == "Question":
                visitor.choose("against", "White")
            visitor.screenshot(ROOT / "docs" / "img" / f"{page.lower()}.png", height)
            if page == "Question":
                visitor.click("Run this audit")
        visitor = driver.Visitor(browser, address)
        visitor.click(PAYROLL.title)
        visitor.go("Overview")
        visitor.screenshot(ROOT / "docs" / "img" / "pay.png", 1150)

        visitor = driver.Visitor(browser, address)
        visitor.click(PROCESS.title)
        visitor.go("Overview")
        visitor.go("Stages")
        visitor.screenshot(ROOT / "docs" / "img" / "stages.png", 1150)


if __name__ == "__main__":
    main()
