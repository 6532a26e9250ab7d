"""What clients, workers and the public read is whole in every language."""

import gettext
import re
from dataclasses import replace

import catalogue
import docx
import pytest
from attacker import contents
from babel.messages.pofile import read_po
from made_up import audit_of_sample

from fairaudit import read_table
from fairaudit.core.messages import UntranslatedText, placeholder_names
from fairaudit.experiments.samples import PAYROLL, SAMPLES
from fairaudit.report.client_documents import ASSESSMENT, CATEGORIES, REPORT, ClientDocuments, pay_letters
from fairaudit.report.render.html import html_bytes
from fairaudit.report.text.renderer import CONTROLS, ENGLISH
from fairaudit.spec.auditor_notes import Notes
from fairaudit.spec.output_options import Language

TRANSLATED = [language for language in Language if language != Language.ENGLISH]


def forms(texts):
    return [texts] if isinstance(texts, str) else list(texts)


@pytest.mark.parametrize("language", TRANSLATED)
def test_no_message_is_missing_from_a_catalogue_and_none_has_other_slots(language):
    assert catalogue.path_of(language).read_bytes() == catalogue.updated(language), "run scripts/catalogue.py"
    with catalogue.path_of(language).open("rb") as source:
        for message in filter(lambda message: message.id, read_po(source)):
            slots = set(placeholder_names(forms(message.id)[-1]))
            assert all(text and set(placeholder_names(text)) == slots for text in forms(message.string)), message.id


class Listening(gettext.NullTranslations):
    """English, which notes each message that it is asked for."""

    def __init__(self):
        super().__init__()
        self.heard = set()

    def gettext(self, message):
        self.heard.add(message)
        return message

    def ngettext(self, one, other, number):
        return self.gettext(one) if number == 1 else self.gettext(one) and other


def audited(sample, **options):
    analysis = audit_of_sample(sample.file)._analysis
    laws = {"pay_report": ["EU"], "worker_category": "Department"} if sample is PAYROLL else {}
    return analysis.with_options(**laws, **options)


@pytest.mark.slow
@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.file)
def test_the_catalogues_have_all_that_a_client_is_given(sample):
    listening, made = Listening(), ClientDocuments.from_analysis(audited(sample, method="relabel"), Notes())
    voice = replace(
        ENGLISH, translation_catalogue=listening, control_names_by_flag=dict.fromkeys(CONTROLS, UntranslatedText(""))
    )
    for name in {REPORT, "pay-gap-eu", CATEGORIES, ASSESSMENT} & made.documents.keys():
        html_bytes(replace(made.documents[name], voice=voice))
    known = {forms(message.id)[0] for message in catalogue.catalogue(for_clients=True)}
    assert len(listening.heard) > 30 and not listening.heard - known


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "gap"), [("de", "Entgeltgefälle"), ("fr", "cart de rémunération"), ("es", "recha retributiva")]
)
def test_numbers_dates_and_tags_follow_the_language_and_the_appendix_does_not(language, gap, tmp_path):
    analysis = audited(PAYROLL, language=language, letter_for=[read_table(PAYROLL.path).iloc[0, 0]])
    made = ClientDocuments.from_analysis(analysis, Notes())
    for name in ("report.docx", "pay-gap-eu.pdf", "appendix.pdf"):
        (tmp_path / name).write_bytes(made.file_bytes(name))
    published = " ".join(contents(tmp_path / "pay-gap-eu.pdf")[0].split())
    assert gap in published and re.search(r"\d,\d\s%", published) and not re.search(r"\d\.\d ?%", published)
    assert docx.Document(tmp_path / "report.docx").core_properties.language == language
    assert "Technical appendix" in contents(tmp_path / "appendix.pdf")[0]
    assert pay_letters(analysis, Notes()).voice.locale == language
