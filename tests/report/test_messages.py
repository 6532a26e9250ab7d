"""Every sentence is a whole message of the catalogue, and nothing reads or rewrites the words that it becomes."""

import gettext
import html
import io
import json
import re
from collections import Counter
from dataclasses import replace
from functools import cache
from pathlib import Path
from string import Formatter

import catalogue
import numpy as np
import pytest
from attacker import contents
from babel.messages.catalog import Catalog
from babel.messages.mofile import write_mo
from made_up import applicants, audit, audit_of_sample

from fairaudit import read_table
from fairaudit.core.messages import MessageRenderer, placeholder_names, say, say_singular_or_plural
from fairaudit.core.notes import NoteTemplate, PluralTemplate
from fairaudit.experiments.samples import PAYROLL, SAMPLES
from fairaudit.report.blocks import Chart, flatten_blocks
from fairaudit.report.client_documents import ClientDocuments
from fairaudit.report.data_sheet import data_sheet_document
from fairaudit.report.render.html import html_bytes
from fairaudit.report.text.renderer import CONTROLS
from fairaudit.spec.auditor_notes import Notes
from fairaudit.spec.output_options import Section

ROOT = Path(__file__).parents[2]

LETTERS = str.maketrans(
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ“”", "абцдефгхийклмнопщрстувшжызАБЦДЕФГХИЙКЛМНОПЩРСТУВШЖЫЗ»«"
)
NOT_ENGLISH = {"fairaudit", "csv", "utf", "dd"}  # names of things, and the scores D and D̄


def test_the_catalogue_has_every_message_of_the_source():
    assert catalogue.TEMPLATE.read_bytes() == catalogue.template_text(), "run scripts/catalogue.py"


def test_every_slot_is_filled_and_has_no_format_of_its_own():
    for place, forms, filled, _ in catalogue.calls():
        for form in forms:
            named = {name for name in placeholder_names(form) if not name.startswith("--")}
            assert named - {"count"} == filled - {"count"} and not any(
                spec or how for _, _, spec, how in Formatter().parse(form)
            ), place
            assert len(forms) == 2 or ("count" in named) == ("count" in filled), place


def test_every_flag_in_a_message_has_a_control_that_is_on_a_page():
    forms = [form for call in catalogue.calls() if "/cli/" not in call.place for form in call.forms]
    forms += [code.value.plural if isinstance(code.value, PluralTemplate) else code.value for code in NoteTemplate]
    assert {name for form in forms for name in placeholder_names(form) if name.startswith("--")} == CONTROLS.keys()
    pages = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "fairaudit" / "dashboard").glob("*.py"))
    assert all(label in pages for control in CONTROLS.values() for label in re.findall("“(.*)”", str(control)))


def test_a_users_text_is_never_taken_for_a_flag_or_a_slot():
    told = say("Read “{sheet}”, or use {--sheet}.", sheet="--sheet {--sheet}")
    assert str(told) == "Read “--sheet {--sheet}”, or use --sheet."
    assert (
        MessageRenderer(control_names_by_flag=CONTROLS)(told)
        == "Read “--sheet {--sheet}”, or use “Sheet” on the Data page."
    )


def test_a_fraction_cannot_be_said_without_its_people():
    with pytest.raises(AttributeError):
        say("{rate}", rate=0.25)


def _backwards(template, ending=""):
    """In other letters and quotation marks, with its words and its slots in the opposite order."""
    parts = re.findall(r"\{[^}]*\}|[^{\s]+|\s+", template)
    return "".join(part if part.startswith("{") else part.translate(LETTERS) for part in reversed(parts)) + ending


@cache
def made_up_voice():
    """It has Ukrainian's numbers, lists and three plural forms."""
    translated = Catalog("uk", fuzzy=False)
    for message in filter(lambda message: message.id, catalogue.catalogue()):
        forms = [_backwards(message.id[form > 0], "ъ" * form) for form in range(3)] if message.pluralizable else None
        translated.add(message.id, forms or _backwards(message.id))
    write_mo(compiled := io.BytesIO(), translated)
    return MessageRenderer("uk", gettext.GNUTranslations(io.BytesIO(compiled.getvalue())), CONTROLS)


def test_plurals_are_the_languages_own():
    told = [made_up_voice()(say_singular_or_plural("{count} row", "{count} rows", count)) for count in (21, 3, 5_000)]
    assert told == ["рош 21", "рошс 3ъ", "рошс 5\xa0000ъъ"]


def _chart_texts(part):
    """Whatever a figure's data has under a key that holds words."""
    if isinstance(part, dict):
        for key, value in part.items():
            has_words = key in ("name", "text", "ticktext", "hovertext") and not isinstance(value, dict)
            yield from np.ravel(value).tolist() if has_words else _chart_texts(value)
    elif isinstance(part, list):
        for value in part:
            yield from _chart_texts(value)


def texts_of(made, folder):
    """Of each file but the web page's scripts, and of every chart."""
    folder.mkdir()
    for name in made.file_names:
        (folder / name).write_bytes(
            re.sub(rb"(?s)<script.*?</script>", b"", made.file_bytes(name))
            if name.endswith(".html")
            else made.file_bytes(name)
        )
    texts = {path.name: contents(path)[0] for path in folder.iterdir()}
    document = made.documents["whole"]
    blocks = flatten_blocks(block for chapter in document.chapters for block in chapter.blocks)
    figures = (json.loads(one.plotly_figure(document.voice).to_json()) for one in blocks if isinstance(one, Chart))
    drawn = (text for one in figures for text in _chart_texts([one["data"], one["layout"] | {"template": None}]))
    return texts | {"charts": html.unescape(" ".join(map(str, drawn)).replace("<br>", " "))}


def words_in(text):
    return set(re.findall("[a-z]+", re.sub(r"[0-9a-f]{8,}|\bQ\d", "", text).lower()))


def numbers_in(text):
    return Counter(re.findall(r"\d+", re.sub(r"(?<=\d)[.,\xa0](?=\d)", "", text)))


def check_in_made_up_language(analysis, table, folder, name=""):
    english, other = (
        ClientDocuments.from_analysis(analysis, Notes()),
        ClientDocuments.from_analysis(analysis, Notes(), made_up_voice()),
    )
    texts = texts_of(other, folder / "other")
    sheet = replace(data_sheet_document(analysis), voice=made_up_voice())
    (folder / "sheet.html").write_bytes(re.sub(rb"(?s)<script.*?</script>", b"", html_bytes(sheet)))
    texts["data sheet"] = contents(folder / "sheet.html")[0]
    own = " ".join([name, *table.columns, *(str(value) for column in table for value in table[column].unique()[:999])])
    allowed = words_in(own) | words_in(" ".join(analysis.repair().table.columns)) | NOT_ENGLISH
    for file, text in texts.items():  # a PDF breaks long words, and a sheet's name or a long label is cut short
        left = {word for word in words_in(text) if not any(word in one for one in allowed)}
        assert not left, f"{file}: {left}"
    plain = re.sub(rb"(?s)<script.*?</script>", b"", english.file_bytes("report.html"))
    (folder / "english.html").write_bytes(plain)
    assert numbers_in(contents(folder / "english.html")[0]) == numbers_in(texts["report.html"])
    return texts


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.file)
@pytest.mark.slow
def test_every_sample_in_a_made_up_language_has_no_english_and_the_same_figures(sample, tmp_path):
    table = read_table(sample.path)
    laws = {"pay_report": ["GB", "EU"], "worker_category": "Department"} if sample is PAYROLL else {}
    analysis = audit_of_sample(sample.file)._analysis.with_options(sections=list(Section), **laws)
    check_in_made_up_language(analysis, table, tmp_path, sample.file)


@pytest.mark.slow
def test_nothing_less_is_withheld_in_a_made_up_language(tmp_path):
    table = applicants(900, bias=1.2).assign(race=np.resize(["White", "White", "Black"], 900))
    table.loc[:2, "race"], table.loc[3:4, "hired"] = "Tuvalu", ["no: Okafor left", "no: Lindqvist left"]
    table.loc[5:34, "department"] = np.repeat([f"office {number}" for number in range(10)], 3)
    one = audit(table, sensitive=["sex", "race"], by="department", recode={"hired": {"no: Okafor left": "no"}})
    texts = check_in_made_up_language(one._analysis.with_options(local_law_144=True), table, tmp_path)
    assert not re.search("Tuvalu|Okafor|Lindqvist|office", " ".join(texts.values()))
    assert all(_backwards(told) in texts["report.html"] for told in ("(a rare value)", "Withheld from this table:"))
