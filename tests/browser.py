"""Drive the dashboard in a real browser."""

import os
import select
import shutil
import socket
import socketserver
import subprocess
import sys
import threading
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).resolve().parent.parent
PATIENCE = 1_000 * int(os.environ.get("FAIRAUDIT_PATIENCE", "240"))
expect.set_options(timeout=PATIENCE)


def chromium_path():
    names = ("chromium", "chromium-browser", "google-chrome", "chrome", "msedge")
    return os.environ.get("FAIRAUDIT_BROWSER") or next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=chromium_path(), args=["--disable-quic", "--disable-smooth-scrolling"]
        )
        yield browser
        browser.close()


@contextmanager
def dashboard(command=(sys.executable, "-m", "fairaudit"), folder=ROOT, log=None):
    """A running server: its address and its process."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    process = subprocess.Popen([*command, "--port", str(port), "--no-browser"], cwd=folder, stdout=log, stderr=log)
    address = f"http://localhost:{port}"
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        for _ in range(600):
            try:
                direct.open(f"{address}/_stcore/health", timeout=1).close()
                break
            except OSError:
                assert process.poll() is None, "the dashboard did not start"
                time.sleep(0.2)
        yield address, process
    finally:
        process.kill()
        process.wait()


class Line(socketserver.ThreadingTCPServer):
    """The network between a browser and a dashboard, which can be cut."""

    daemon_threads = True

    def __init__(self, address):
        super().__init__(("127.0.0.1", 0), None)
        self.address, self._far = f"http://localhost:{self.server_address[1]}", ("127.0.0.1", urlsplit(address).port)
        self.is_up = True
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def finish_request(self, near, _):
        with socket.create_connection(self._far) as far, suppress(OSError):
            while self.is_up:
                for ready in select.select([near, far], [], [], 0.1)[0]:
                    if not (part := ready.recv(2**16)):
                        return
                    (far if ready is near else near).sendall(part)


class Visitor:
    def __init__(self, browser, address, path="", context=None, **options):
        """With another visitor's `context`, it is a second tab of theirs."""
        self.context = context or browser.new_context(**{"viewport": {"width": 1366, "height": 900}} | options)
        self.page = self.context.new_page()
        self.page.set_default_timeout(PATIENCE)
        self.requests = []
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.on("websocket", lambda connection: self.requests.append(connection.url))
        self.page.goto(address + path)
        self.main = self.page.get_by_test_id("stMain")
        self.sidebar = self.page.get_by_test_id("stSidebar")
        self.main.locator("h1").wait_for()
        self.settle()

    def reload(self):
        self.page.reload()
        self.main.locator("h1").wait_for()
        self.settle()

    def settle(self):
        """Wait until the page's script has been at rest for a moment."""
        self.page.evaluate("window.restingSince = null")
        self.page.wait_for_function(
            """() => {
                const resting = document.querySelector('[data-test-script-state="notRunning"]')
                    && !document.querySelector('[data-testid="stSkeleton"]');  // a widget whose code is on its way
                window.restingSince = resting ? window.restingSince ?? Date.now() : null;
                return resting && Date.now() - window.restingSince > 600;
            }""",
            polling=30,
        )
        assert "fault of its own" not in self.text()
        assert self.page.get_by_test_id("stException").count() == 0

    def text(self):
        return self.main.inner_text()

    def sees(self, text):
        expect(self.main).to_contain_text(text)

    def go(self, name, wait=True):
        self.page.get_by_test_id("stSidebarNav").get_by_role("link", name=name).click()
        if wait:
            expect(self.main.locator("h1")).to_have_text("FairAudit" if name == "Data" else name)
            self.settle()

    def click(self, label, wait=True):
        self.main.get_by_text(label, exact=True).locator("visible=true").first.click()
        if wait:
            self.settle()

    def upload(self, path, then):
        self.main.locator("input[type=file]").first.set_input_files(path)
        self.sees(then)
        self.settle()

    def _field(self, label):
        fields = ", ".join(
            f'[data-testid="st{kind}"]' for kind in ("Selectbox", "MultiSelect", "TextInput", "NumberInput")
        )
        return self.main.locator(fields).filter(
            has=self.page.get_by_test_id("stWidgetLabel").get_by_text(label, exact=True)
        )

    def choose(self, label, *options):
        for option in options:
            field = self._field(label).locator("input")
            field.scroll_into_view_if_needed()
            self.page.wait_for_timeout(300)  # a scroll that ends after the click would close the list
            field.click()
            self.page.get_by_role("option").first.wait_for()
            field.fill(option)
            self.page.get_by_role("option", name=option, exact=True).click()
            self.main.locator("h1").click()  # closes the list
            self.settle()

    def clear(self, label):
        self._field(label).get_by_role("button", name="Clear").click()
        self.main.locator("h1").click()
        self.settle()

    def type(self, label, text):
        field = self._field(label).locator("input")
        field.fill(text)
        field.press("Enter")
        self.settle()

    def write(self, label, text):
        """Into a note, without leaving the field."""
        self.main.get_by_label(label, exact=True).locator("visible=true").last.fill(text)

    def shows(self, label):
        field = self._field(label)
        return f"{field.inner_text()} {field.locator('input').input_value()}"

    def download(self, label, folder):
        with self.page.expect_download() as started:
            self.page.get_by_role("button", name=label).click()
        path = Path(folder) / started.value.suggested_filename
        started.value.save_as(path)
        return path

    def screenshot(self, path, height=None):
        """The whole page, unless a height is given. Streamlit scrolls inside the window, so the window is stretched."""
        size = self.page.viewport_size
        whole = self.page.get_by_test_id("stMainBlockContainer").evaluate("element => element.scrollHeight")
        self.page.set_viewport_size({"width": size["width"], "height": height or max(whole, 600)})
        self.main.evaluate("element => element.scrollTo(0, 0)")
        self.page.mouse.move(0, 0)
        self.page.wait_for_timeout(1_000)
        self.page.screenshot(path=path)
        self.page.set_viewport_size(size)
