"""Make the project's own environment if it is missing or out of date, then start the dashboard or run the tests.

python scripts/run.py [arguments of fairaudit]
python scripts/run.py test [arguments of pytest]
python scripts/run.py quick [arguments of pytest]
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
HOME = ROOT / ".venv"
PYTHON = HOME / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def prepare(target: str) -> None:
    wanted = (ROOT / "pyproject.toml").read_bytes() + f"{ROOT}{target}".encode()
    stamp = HOME / f"installed-{hashlib.sha256(wanted).hexdigest()[:16]}"
    if stamp.exists() and PYTHON.exists():
        return
    print(f"Installing FairAudit into {HOME}. This takes a few minutes, once.", flush=True)
    if not any(HOME.glob("installed-*")) or not PYTHON.exists():
        venv.create(HOME, with_pip=True, symlinks=os.name != "nt")
    if subprocess.call([str(PYTHON), "-m", "pip", "install", "--quiet", "--editable", target], cwd=ROOT):
        sys.exit("The installation failed; pip's message is above. If it found no wheel, try an older Python.")
    # pip compiles the libraries to bytecode, but not a package that is installed in place.
    subprocess.call([str(PYTHON), "-m", "compileall", "-q", "fairaudit"], cwd=ROOT)
    stamp.touch()


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 - this script runs before anything has checked the version
        sys.exit("FairAudit needs Python 3.11 or newer.")
    if arguments[:1] in (["test"], ["quick"]):
        prepare(".[test]")
        chosen = ["-m", "not slow"] if arguments[0] == "quick" else []
        # There is one worker more than cores, because a browser test spends much of its time waiting.
        workers = min((os.cpu_count() or 1) + 1, 4)
        command = [str(PYTHON), "-m", "pytest", f"-n{workers}", "--dist=worksteal", *chosen, *arguments[1:]]
        return subprocess.call(
            command, cwd=ROOT, env=os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        )
    prepare(".")
    return subprocess.call([str(PYTHON), "-m", "fairaudit", *arguments])


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
