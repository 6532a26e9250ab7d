import gc
import os
import shutil
import subprocess
import time
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
from browser import Visitor, chromium, chromium_path, dashboard

from fairaudit import read_table
from fairaudit.experiments.samples import ADULT

DATA = Path(os.environ.get("FAIRAUDIT_DATA", Path(__file__).resolve().parents[2] / "shared" / "data"))


def pytest_collection_finish():
    """The libraries' million objects never become garbage, so the collector need not scan them again and again."""
    gc.freeze()


@pytest.fixture(scope="session")
def real_file():
    """The path of a real table that the repository does not carry."""

    def path(name):
        if not (DATA / name).exists():
            pytest.skip(f"{name} is not in {DATA}; set FAIRAUDIT_DATA to the folder that holds it")
        return DATA / name

    return path


@pytest.fixture(scope="session")
def adult_table():
    return read_table(ADULT.path)


@pytest.fixture(scope="module")
def browser():
    if chromium_path() is None:
        reason = "no Chromium or Chrome on PATH; set FAIRAUDIT_BROWSER to its executable"
        (pytest.fail if os.environ.get("FAIRAUDIT_REQUIRE_BROWSER") else pytest.skip)(reason)
    with chromium() as running:
        yield running


@pytest.fixture(scope="module")
def address(browser):
    with dashboard() as (running, _):
        yield running


@pytest.fixture
def visit(browser, address):
    """Opens visitors, and checks at the end that none of them contacted another host."""
    visitors = []

    def one(path=""):
        visitors.append(Visitor(browser, address, path))
        return visitors[-1]

    yield one
    for visitor in visitors:
        visitor.context.close()
        places = {urlsplit(url).netloc for url in visitor.requests if not url.startswith(("data:", "blob:"))}
        assert places == {urlsplit(address).netloc}


@pytest.fixture
def session(monkeypatch):
    """Opens sessions of the dashboard in this process. No work is done ahead, and no download is delayed."""
    import streamlit as st
    from session import Session
    from streamlit.testing.v1 import local_script_runner

    from fairaudit.dashboard import background_work, widgets

    downloads, draw = {}, st.download_button

    def record(label, make, name, *arguments, **options):
        downloads[label] = make, name
        return draw(label, make, name, *arguments, **options)

    # `AppTest` looks at its script a thousand times a second, and each look takes the GIL from it.
    monkeypatch.setattr(local_script_runner, "time", SimpleNamespace(time=time.time, sleep=lambda _: time.sleep(0.02)))
    monkeypatch.setattr(st, "download_button", record)
    monkeypatch.setattr(background_work, "precompute_in_background", lambda *_: None)
    monkeypatch.setattr(widgets, "_DOWNLOAD_DELAY_SECONDS", 0)
    return lambda: Session(downloads)


@pytest.fixture
def office(tmp_path):
    """Has LibreOffice save a file in another format, and gives the new file."""
    if (program := shutil.which("soffice")) is None:
        reason = "LibreOffice (soffice) is not on PATH"
        (pytest.fail if os.environ.get("FAIRAUDIT_REQUIRE_OFFICE") else pytest.skip)(reason)

    def convert(path, ending):
        profile, saved = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}", tmp_path / "saved"
        command = [program, profile, "--headless", "--convert-to", ending, "--outdir", saved, path]
        subprocess.run(command, check=True, capture_output=True, timeout=180)
        return saved / f"{path.stem}.{ending}"

    return convert
