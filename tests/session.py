"""Drive the dashboard's pages in this process, through Streamlit's `AppTest`. It has the verbs of `browser.Visitor`."""

import json
from pathlib import Path

from bs4 import BeautifulSoup
from streamlit.runtime.state.common import TESTING_KEY as _FORMATS
from streamlit.testing.v1 import AppTest

from fairaudit.dashboard.page_frame import _DEFAULT_PAGES

ROOT = Path(__file__).resolve().parent.parent
FIELDS = ("selectbox", "multiselect", "text_input", "number_input", "text_area", "radio", "checkbox")
FOLDS = ("expander", "expandable", "popover", "tab")


def text_of_html(markup):
    page = BeautifulSoup(markup, "lxml")
    for hidden in page(["script", "style"]):
        hidden.decompose()
    return " ".join(page.get_text(" ").split())


def label_of(node):
    proto = node.proto.popover if node.type == "popover" and hasattr(node.proto, "popover") else node.proto
    return getattr(proto, "label", None)


class Session:
    """One visitor. `downloads` is filled with the download buttons of each run, by label."""

    def __init__(self, downloads):
        self.downloads = downloads
        self.app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=300)
        self.run()

    def run(self):
        self.downloads.clear()
        self.app.run()
        assert not self.app.exception and "fault of its own" not in self.text()

    def reload(self):
        """Start a new session, which has nothing but the token that a browser would have kept."""
        token, page = self.app.session_state["token"], self.title()
        self.app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=300)
        self.app.session_state["token"], self.app.session_state["used"] = token, True
        self.run()
        self.go("Data" if page == "FairAudit" else page, in_menu=False)

    def title(self):
        return self.app.title[0].value

    def menu(self):
        return self.app.session_state.get("pages", _DEFAULT_PAGES)

    def nodes(self, *kinds):
        return [node for node in self.app.main if node.type in kinds]

    def text(self):
        """All the page's words, folded or not."""
        parts = (
            text_of_html(node.proto.body) if node.type == "html" else label_of(node)
            for node in self.nodes("html", "button", "download_button", "page_link", *FIELDS, *FOLDS)
        )
        return "\n".join(filter(None, parts))

    def sees(self, text):
        assert text in self.text()

    def state(self):
        """The page's words, and what each of its fields holds."""
        return self.text(), [field.value for field in self.nodes(*FIELDS)]

    def charts(self):
        return [json.loads(node.proto.spec) for node in self.nodes("plotly_chart")]

    def go(self, name, in_menu=True):
        assert name in self.menu() or not in_menu
        self.app.switch_page(f"pages/{name.replace('-', '')}.py")
        self.run()
        assert self.title() == ("FairAudit" if name == "Data" else name)

    def click(self, label, at=0):
        """Press a button, a tick box or a radio button's option. To open a fold needs nothing, but it must be there."""
        targets = [node for node in self.nodes("button", "checkbox", "page_link", *FOLDS) if label_of(node) == label]
        target = [*targets, *(node for node in self.nodes("radio") if label in node.options)][at]
        if target.type in FOLDS:
            return
        if target.type == "page_link":
            self.go(target.proto.page or "Data")
            return
        if target.type == "button":
            target.click()
        else:
            target.set_value(not target.value if target.type == "checkbox" else self._meant_by(target, label))
        self.run()

    def upload(self, path, then, at=0):
        self.nodes("file_uploader")[at].upload(path.name, path.read_bytes())
        self.run()
        self.sees(then)

    def fields(self, label):
        """By its label or its placeholder."""
        return [one for one in self.nodes(*FIELDS) if label in (one.label, getattr(one.proto, "placeholder", None))]

    def field(self, label, at=0):
        return self.fields(label)[at]

    @staticmethod
    def _meant_by(field, shown):
        """`AppTest` sets a field by value, and a user picks by what is shown. So the field is made to show itself."""
        assert shown in field.options
        field.root.session_state[_FORMATS][field.id] = lambda value, own=field.format_func: (
            value if value in field.options else own(value)
        )
        return shown

    def choose(self, label, *options, at=0):
        for option in options:
            field = self.field(label, at)
            chosen = self._meant_by(field, option)
            field.set_value([*field.value, chosen] if field.type == "multiselect" else chosen)
            self.run()

    def replace(self, label, option):
        """Choose one option in place of all that a field holds."""
        field = self.field(label)
        chosen = self._meant_by(field, option)
        field.set_value([chosen] if field.type == "multiselect" else chosen)
        self.run()

    def clear(self, label):
        field = self.field(label)
        field.set_value([] if field.type == "multiselect" else None)
        self.run()

    def type(self, label, text, at=0):
        field = self.field(label, at)
        field.set_value(float(text) if field.type == "number_input" else text)
        self.run()

    def shows(self, label):
        """What a field holds, in the words on the page: a list for one that takes several."""
        field = self.field(label)
        if field.type == "multiselect":
            return list(map(field.format_func, field.value))
        return field.format_func(field.value) if field.type in ("selectbox", "radio") else field.value

    def download(self, label, folder):
        (make, name), *_ = (offer for own, offer in self.downloads.items() if label in own)
        (path := Path(folder) / name).write_bytes(make())
        return path
