"""Small seeded tables with a known truth."""

import io
import re
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pypdf
from scipy.special import expit

from fairaudit import Audit, read_table
from fairaudit.core.messages import join_sentences
from fairaudit.experiments.samples import SAMPLES
from fairaudit.report.blocks import Callout, Table, Text, flatten_blocks
from fairaudit.report.client_documents import ClientDocuments
from fairaudit.report.contents import first_page_callouts
from fairaudit.report.text.renderer import ENGLISH
from fairaudit.spec.auditor_notes import Notes
from fairaudit.spec.corrections import DataCorrections
from fairaudit.tables.dataset import Dataset
from fairaudit.tables.io import write
from fairaudit.tables.meaning.columns import Columns

FIXTURES = Path(__file__).parent / "fixtures"
QUESTION = {"outcome": "hired", "favourable": ["yes"], "sensitive": "sex", "protected": ["F"]}


def applicants(rows=360, bias=0.0, seed=0):
    """Hiring depends on score and department, both tied to sex. `bias` lowers women's log odds."""
    rng = np.random.default_rng(seed)
    female = rng.random(rows) < 0.45
    score = np.round(rng.normal(60 - 4 * female, 12))
    department = np.where(rng.random(rows) < 0.3 + 0.2 * female, "care", rng.choice(["sales", "tech"], rows))
    chance = expit((score - 58) / 12 - 0.7 * (department == "care") - bias * female)
    return pd.DataFrame(
        {
            "sex": np.where(female, "F", "M"),
            "score": score.astype(int),
            "department": department,
            "hired": np.where(rng.random(rows) < chance, "yes", "no"),
        }
    )


def audit(table, **changes):
    return Audit(table, **QUESTION | changes)


@cache
def audit_of_sample(file):
    """On its own question. Many tests read it, and none changes it."""
    sample = next(one for one in SAMPLES if one.file == file)
    options = sample.question.values() | sample.period_and_cutoff_options.values()
    return Audit(read_table(sample.path), **{name: value for name, value in options.items() if value})


def command(folder, sensitive="sex"):
    """The arguments that audit a.csv in the folder, and write to o."""
    question = ["--outcome", "hired", "--favourable", "yes", "--sensitive", sensitive]
    return ["run", str(folder / "a.csv"), *question, "--out", str(folder / "o")]


def read(content, name="table.csv", **options):
    file = io.BytesIO(content.encode() if isinstance(content, str) else content)
    file.name = name
    return read_table(file, **options)


def columns_of(table, kinds=None):
    return Columns(Dataset.from_frame(table), DataCorrections(kinds=kinds))


def csv_bytes(table, **options):
    return write.csv_bytes(Dataset.from_frame(table), **options)


def results(one):
    """Everything that must be equal between two audits of the same people."""
    gap = one.overview().gap
    scores = sorted(map(tuple, one.scores().round(9).to_numpy().tolist()))
    return gap.raw, gap.estimate, gap.low, gap.high, [(g.size, g.odds_ratio) for g in one.groups()], scores


def headline_of(one):
    return first_page_callouts(one._analysis)[:-1]  # all but what to do next


def text_of(blocks):
    parts = (
        [b.title, *b.lines] if isinstance(b, Callout) else [b.text] for b in blocks if isinstance(b, Callout | Text)
    )
    return " ".join(ENGLISH(line) for part in parts for line in part)


def headline_text(one):
    return text_of(headline_of(one))


def handed_in(analysis, notes=None, **options):
    """The documents for outsiders, by name. The report is whole, before its appendix is taken off."""
    documents = dict(ClientDocuments.from_analysis(analysis.with_options(**options), notes or Notes()).documents)
    del documents["appendix"]
    return documents | {"report": documents.pop("whole")}


def document_of(analysis, **options):
    return handed_in(analysis, **{"method": "relabel"} | options)["report"]


def sections_of(document):
    """Their blocks, by their titles."""
    return {str(chapter.title): list(flatten_blocks(chapter.blocks)) for chapter in document.chapters}


def tables_of(document):
    """As they are shown, by name."""
    blocks = (block for section in sections_of(document).values() for block in section)
    return {str(block.name): block.as_text_frame() for block in blocks if isinstance(block, Table)}


def pdf_pages(content):
    """Each page's text, with single spaces."""
    return [" ".join(page.extract_text().split()) for page in pypdf.PdfReader(io.BytesIO(content)).pages]


JARGON = (
    r"protected|reference class|like.for.like|odds|p-value|interval|impact ratio|counterpart|stand-in|shortfall|D̄|δ"
)


def within_budget(blocks):
    """Of page 1: a short first paragraph, no long sentence, and no term that needs the glossary."""
    boxes = [block for block in blocks if isinstance(block, Callout)]
    texts = [text for box in boxes for text in (box.title, *box.lines)] + [
        b.text for b in blocks if isinstance(b, Text)
    ]
    texts = list(map(ENGLISH, texts))
    assert len(str(join_sentences(boxes[0].title, *boxes[0].lines[:1])).split()) <= 40, boxes[0]
    for sentence in (part for text in texts for part in re.split(r"(?<=[.?]) ", text)):
        assert len(sentence.split()) <= 30 and not re.search(JARGON, sentence, re.IGNORECASE), sentence
