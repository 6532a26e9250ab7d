"""A whole audit through the public interface, which every release has: python whole.py FILE OPTIONS_AS_JSON [path]

It prints the seconds and the peak bytes. With “path”, the file is given to `Audit` itself.
"""

import json
import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from fairaudit import Audit, read_table


def whole(audit: Audit) -> None:
    audit.overview()
    audit.groups()
    audit.scores()
    with tempfile.TemporaryDirectory() as folder:
        audit.repair().write(Path(folder) / "repaired.csv")


def main() -> None:
    path, options, times = Path(sys.argv[1]), json.loads(sys.argv[2]), list[float]()
    whole(Audit(pd.DataFrame(np.random.default_rng(0).integers(2, size=(200, 7))), 0, 1, 1))  # loads the kernels
    while not times or (len(times) < 3 and times[0] < 15):
        start = time.perf_counter()
        whole(Audit(path if sys.argv[3:] else read_table(path), **options))
        times.append(time.perf_counter() - start)
    print(
        np.median(times), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    )


if __name__ == "__main__":
    main()
