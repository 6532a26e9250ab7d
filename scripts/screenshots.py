"""Retake the pictures in docs/img, from the samples: python scripts/screenshots.py"""

import importlib
import sys
from pathlib import Path

from fairaudit.experiments.samples import BERKELEY, EMPLOYER, PAYROLL, PROCESS

ROOT = Path(__file__).resolve().parent.parent
PICTURES = {  # of each sample: the pages, with the name and the height of their pictures
    EMPLOYER.title: {
        "Overview": ("overview", 1400),
        "Data": ("data", 900),
        "Question": ("question", 768),
        "Groups": ("groups", 900),
        "People": ("people", 1250),
        "Repair": ("repair", 1000),
        "Report": ("report", 820),
    },
    PAYROLL.title: {"Overview": ("pay", 1050)},
    PROCESS.title: {"Stages": ("stages", 1050)},
}


def main() -> None:
    sys.path.append(str(ROOT / "tests"))
    driver = importlib.import_module("browser")
    with driver.chromium() as browser, driver.dashboard() as (address, _):
        for sample, pages in PICTURES.items():
            visitor = driver.Visitor(browser, address)
            visitor.click(sample)
            visitor.sees("What to do next")
            for page, (name, height) in pages.items():
                visitor.go(page)
                visitor.screenshot(ROOT / "docs" / "img" / f"{name}.png", height)
        visitor = driver.Visitor(browser, address)
        visitor.click(BERKELEY.title)
        visitor.click("Tell me the story")
        visitor.click("Next")
        visitor.sees("Who is where")
        visitor.screenshot(ROOT / "docs" / "img" / "story.png", 720)


if __name__ == "__main__":
    main()
