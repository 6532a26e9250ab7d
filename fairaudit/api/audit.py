"""The public class `Audit`, which wraps the engine's `Analysis` and turns its coded notes into sentences."""

import os
from collections.abc import Callable, Hashable, Iterable, Mapping
from copy import copy
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import Any
from weakref import WeakSet

import pandas as pd

from fairaudit.api.findings import Finding, FindingList
from fairaudit.core.atomic_writes import ResultsFolder
from fairaudit.core.concern import Concern
from fairaudit.core.errors import InputError
from fairaudit.core.keywords import rejects_unknown_keywords
from fairaudit.core.messages import join_with_and, say
from fairaudit.engine.analysis import Analysis, analysis_from_proposed_options
from fairaudit.methods.findings.results import ComparisonResult
from fairaudit.methods.groups.results import FlaggedGroups
from fairaudit.methods.overview import Overview
from fairaudit.methods.people.scores import LISTED_SCORES
from fairaudit.methods.process.cutoffs import Cutoffs
from fairaudit.methods.process.funnel import Funnel
from fairaudit.methods.process.trend import Trend
from fairaudit.methods.repair.result import Repaired
from fairaudit.methods.repair.review import RepairReview
from fairaudit.propose.proposal import fill_in_default_options
from fairaudit.report.answer import as_notebook_html, as_plain_text, verdict_summary_blocks
from fairaudit.report.parts.audit_record import all_assumption_sentences, people_left_out_by_reason
from fairaudit.report.public_results import with_notes_as_text
from fairaudit.report.results_folder import STANDARD_FILES, WrittenFiles, path_relative_to_folder, write_results
from fairaudit.report.text.names import DisplayNames
from fairaudit.report.text.notes import note_message
from fairaudit.spec.auditor_notes import Notes
from fairaudit.spec.declaration import SingleChoiceOption
from fairaudit.spec.output_options import Section
from fairaudit.spec.repair_plan import RepairMethod, RepairPlan
from fairaudit.spec.settings import CompareWith
from fairaudit.tables.dataset import Dataset
from fairaudit.tables.io.read import read_dataset

Columns = Hashable | Iterable[Hashable]  # the name of one column, or of several
PerColumn = Mapping[Any, Any]  # from the name of a column to what is said of it


def _arguments_as_options(arguments: Mapping[str, Any], *others: str) -> dict[str, Any]:
    """Return a method's arguments as a dictionary of options, without `self`, the names in `others`, and any that are
    None.
    """
    return {name: value for name, value in arguments.items() if name not in ("self", *others) and value is not None}


class Audit:
    """Find who in a table of decisions was treated worse than comparable others.

    Whatever you leave out is proposed from the table, as in the dashboard, and `notes` says what was proposed. The
    question is checked at once. Each result is worked out when it is first asked for. The table is never modified.

    Parameters
    ----------
    table
        A DataFrame, or the `Path` of a file. A path takes less memory.
    outcome
        The column of decisions, ratings or amounts.
    favourable
        The outcome's favourable value, or a list of them. Any other value that is not left out is unfavourable.
    sensitive
        The columns of traits, such as sex and race. By default, all that are recognised.
    protected
        The categories that may have been treated worse. With no class named, every trait is audited.
    reference
        The categories to compare them with. A class that is not named is everybody else.
    context
        The columns in which people must be alike to be compared. By default, every suitable one.
    by
        The column of units, such as departments. Gaps are also tested within each unit.
    decision
        The kind of decision: "hiring", "promotion", "layoff", "pay", "credit", "admission" or "other".
    law
        Whose law to go by: "US", "GB" or "EU". By default, none is assumed.
    cutoff
        For an outcome of numbers, the pass mark, or "median".
    direction
        The favourable side of the cut-off: "at least", "above", "at most" or "below".
    better
        Makes the outcome an amount, such as pay, of which "higher" or "lower" is better.
    ratings
        Makes the outcome a rating on a short scale, on which "higher" or "lower" is better.
    scale
        Whether amounts are compared in "percent" or in "units".
    plus
        Columns to add to the amount, such as a bonus.
    per
        The column of hours or of a full-time share, by which the amount is scaled to full time.
    per_else
        More columns of hours, for the rows that have none in `per`.
    amounts_in
        The column of each amount's currency or pay basis.
    pay_basis
        The column of the pay basis, where `amounts_in` is the currency.
    factors
        What each currency or pay basis is multiplied by, as in ``{"SEK": 0.09, "Hourly": 2080}``.
    leave_out
        Values of the outcome that are no decision, such as "withdrawn". Their rows are left out.
    blank_unfavourable
        Whether a blank outcome is a refusal. By default, its row is left out.
    unknown
        Values of a trait that count as unknown, like a blank.
    accepted
        Context columns that you confirm to be lawful reasons, known before the decision.
    doubtful
        Context columns that may be no fair reasons. The gap is given with and without them.
    follows
        Columns that follow from the decision, and so stay out of the default context.
    bins
        Where the bins of a column of numbers start, as in ``{"Age": [40]}``.
    where
        The rows to keep, as in ``{"Branch": ["North"]}``.
    count
        The column that says how many people each row stands for.
    weight
        The column of sampling weights.
    cluster
        A column whose equal values mark rows that are not independent, such as one person's.
    id_column
        The column of IDs, which is shown in lists of people. If IDs repeat, it is also the cluster.
    per_person
        What to do with rows that share an ID, as in ``{"ID": "sum"}``: "separate", "latest" or "sum".
    truth
        The column of what really happened later, for error rates.
    truth_favourable
        The favourable values of `truth`.
    labels
        Your own names for columns and values, as in ``{"deny=no": "approved"}``.
    shape
        What the rows are: "people", "totals", "means", "chosen", "versions" or "times".
    out_of
        For totals by group, the column of everybody. The outcome then counts people.
    rest
        For totals by group, the column of those whom the outcome does not count.
    in_percent
        Whether the outcome is a percentage of `out_of`.
    spread
        For means by group, the column of standard deviations.
    population
        Where the table holds only the chosen, the shares to compare with, as in ``{"Black": 0.154}``.
    population_source
        Where those shares are from, for the report.
    versions_of
        The column of the case that each row is a version of. See `versions`.
    within
        Makes the outcome a wait, and asks whether it was at most this long.
    since
        The column of when each wait began, or of length of service.
    stages
        The stages of a process in order: values of the outcome, or columns with their passing values.
    stage_column
        The column whose values are the stages, if that is not the outcome.
    row_per_stage
        Whether a candidate has one row for each stage that they reached.
    known_from
        Context that is known only from some stage on, as in ``{"Rating": "Interviewed"}``.
    stage
        Audit only the step that leads to this stage.
    period
        The column of dates or periods, to compare the gap over time.
    period_unit
        The periods into which dates are cut: "month", "quarter" or "year".
    period_order
        Named periods, earliest first, where their names do not tell the order.
    score_columns
        A score on which to try every cut-off, and perhaps a second one to compare with it.
    score_better
        The better side of a score, as in ``{"Risk": "lower"}``.
    pass_mark
        Today's cut-off of the first score.
    missing
        Values to read as blank, as in ``{"Age": [999]}``.
    recode
        Values to merge or rename, as in ``{"Gender": {"F": "Female"}}``.
    kinds
        How to read a column: as "number", "date", "category" or "exact text".
    rescale
        Multiplies small numbers: ``{"Pay": {500: 1000}}`` multiplies those under 500 by 1,000.
    age_at
        Reads dates of birth as ages, at a date or at another column's, as in ``{"Born": "Applied"}``.
    hispanic_first
        Applies the US reporting rule to a column of race, as in ``{"Race": "Hispanic"}``.
    leave_out_rows
        Rows that are no decisions, as in ``{"Dept": ["Total"]}``.
    drop_repeats
        Whether rows that were exported several times count once.
    as_written
        Doubted values that are right, as in ``{"Age": [99]}``. "(all)" stands for the whole column.
    alpha
        The accepted chance that the audit makes any false finding.
    support
        For a rule to be tested, the least share of all people who meet it and were refused.
    confidence
        For a rule to be tested, the least refusal rate among those who meet it.
    depth
        The most conditions on the context in one rule, up to 4.
    neighbours
        How many nearest neighbours the score δ is taken from.
    orders
        Average the matching over this many random orders of the variables. By default, over all.
    omit_small
        Whether categories under 2% of the people are left out of the impact ratios.
    seed
        The seed for folds, redraws and ties.

    Raises
    ------
    InputError
        If the table or the question cannot be audited. The message says how to mend that.

    Examples
    --------
    >>> audit = Audit(read_table("sample_data/employer.csv"), "Hired", "Yes")
    >>> audit.verdict
    'finding'
    >>> len(audit.findings())
    2
    """

    @rejects_unknown_keywords
    def __init__(
        self,
        table: pd.DataFrame | os.PathLike[str],
        outcome: Hashable = None,
        favourable: Any = None,
        sensitive: Columns = None,
        protected: Any = None,
        reference: Any = None,
        context: Columns = None,
        *,
        by: Hashable = None,
        decision: str | None = None,
        law: str | None = None,
        cutoff: float | str | None = None,
        direction: str | None = None,
        better: str | None = None,
        ratings: str | None = None,
        scale: str | None = None,
        plus: Columns = None,
        per: Hashable = None,
        per_else: Columns = None,
        amounts_in: Hashable = None,
        pay_basis: Hashable = None,
        factors: Mapping[Any, float] | None = None,
        leave_out: Any = None,
        blank_unfavourable: bool | None = None,
        unknown: Any = None,
        accepted: Columns = None,
        doubtful: Columns = None,
        follows: Columns = None,
        bins: PerColumn | None = None,
        where: PerColumn | None = None,
        count: Hashable = None,
        weight: Hashable = None,
        cluster: Hashable = None,
        id_column: Hashable = None,
        per_person: PerColumn | None = None,
        truth: Hashable = None,
        truth_favourable: Any = None,
        labels: Mapping[str, str] | None = None,
        shape: str | None = None,
        out_of: Hashable = None,
        rest: Hashable = None,
        in_percent: bool | None = None,
        spread: Hashable = None,
        population: Mapping[Any, Any] | None = None,
        population_source: str | None = None,
        versions_of: Hashable = None,
        within: float | None = None,
        since: Hashable = None,
        stages: Iterable[Any] | PerColumn | None = None,
        stage_column: Hashable = None,
        row_per_stage: bool | None = None,
        known_from: PerColumn | None = None,
        stage: str | None = None,
        period: Hashable = None,
        period_unit: str | None = None,
        period_order: Iterable[Any] | None = None,
        score_columns: Columns = None,
        score_better: PerColumn | None = None,
        pass_mark: float | str | None = None,
        missing: PerColumn | None = None,
        recode: PerColumn | None = None,
        kinds: PerColumn | None = None,
        rescale: PerColumn | None = None,
        age_at: PerColumn | None = None,
        hispanic_first: PerColumn | None = None,
        leave_out_rows: PerColumn | None = None,
        drop_repeats: bool | None = None,
        as_written: PerColumn | None = None,
        alpha: float = 0.05,
        support: float = 0.0,
        confidence: float = 0.0,
        depth: int = 3,
        neighbours: int = 16,
        orders: int | None = None,
        omit_small: bool = False,
        seed: int = 0,
    ) -> None:
        options = _arguments_as_options(locals(), "table")
        if not isinstance(table, pd.DataFrame | os.PathLike):
            raise InputError(
                say(
                    "`table` must be a DataFrame or a Path, not a {type}. Open a file with read_table.",
                    type=type(table).__name__,
                )
            )
        dataset = Dataset.from_frame(table) if isinstance(table, pd.DataFrame) else read_dataset(table)
        self._file = None if isinstance(table, pd.DataFrame) else Path(table).resolve()
        self._dataset, self._options = dataset, options
        self._analysis = analysis_from_proposed_options(fill_in_default_options(dataset, options))
        self._repairs: WeakSet[Repaired] = WeakSet()

    def __repr__(self) -> str:
        question, rows = self._analysis.request.question, len(self._analysis.table_columns.table)
        return f"<Audit of “{question.outcome}” by {join_with_and(question.sensitive)}, in {rows:,} rows>"

    def __str__(self) -> str:
        return as_plain_text(verdict_summary_blocks(self._analysis))

    def _repr_html_(self) -> str:
        return as_notebook_html(verdict_summary_blocks(self._analysis))

    def _copy_focused_on_comparison(self, result: ComparisonResult) -> "Audit":
        """Return a copy of this audit whose detailed results, such as groups and scores, are about the given
        comparison.
        """
        opened = copy(self)
        opened._analysis, opened._repairs = self._analysis.with_selected_comparison(result), WeakSet()
        return opened

    @property
    def _analysis_of_one_comparison(self) -> Analysis:
        """The analysis used by the methods that describe one comparison, such as `overview` and `scores`."""
        return self._analysis.with_largest_category_as_reference()

    @property
    def verdict(self) -> str:
        """The verdict on the whole audit: "finding", "provisional", "inconclusive", "no finding" or "clear"."""
        return self._analysis.conclusion().verdict.value

    @property
    def context(self) -> list[str]:
        """The context variables in use."""
        return list(self._analysis.request.question.context or ())

    @property
    def excluded(self) -> dict[str, str]:
        """The columns that were left out of the context variables, each with its reason."""
        return dict(with_notes_as_text(self._analysis.study_of_whole_audit.preparation_recipe.exclusion_reasons))

    @property
    def left_out(self) -> dict[str, int]:
        """How many people were left out of the comparison, by reason."""
        return dict(with_notes_as_text(people_left_out_by_reason(self._analysis_of_one_comparison.study)))

    @property
    def notes(self) -> list[str]:
        """What was assumed in reading the file and preparing the question."""
        analysis = self._analysis
        notes = [
            *map(note_message, analysis.notes_on_defaults),
            *all_assumption_sentences(analysis.study_of_whole_audit),
            *map(note_message, analysis.data_check().assumption_notes),
        ]
        return list(map(str, notes))

    @property
    def concerns(self) -> list[Concern]:
        """The unanswered questions that may change the result: about errors in the data, or about the context
        variables.
        """
        return [with_notes_as_text(concern) for concern in self._analysis.open_questions()]

    def _with_notes_as_text(self, step: Callable[..., Any], *given: object) -> Any:
        return self._analysis.memo.get(
            (with_notes_as_text, step.__name__, *given), (), lambda: with_notes_as_text(step(*given))
        )

    def findings(self) -> FindingList:
        """Return who fared worse than comparable others, where and by how much, starting with the largest harm.

        The chance that any of the findings is false is at most `alpha`, however many comparisons were made.

        Examples
        --------
        >>> finding = Audit(read_table("sample_data/employer.csv"), "Hired", "Yes").findings()[0]
        >>> finding.gap.estimate < 0
        True
        """
        found = self._analysis.findings()
        focus = self._analysis.comparison_in_focus
        names = DisplayNames(self._analysis.study_of_whole_audit)
        own = (one for one in found if focus in (None, one.comparison))
        findings = tuple(
            Finding(**vars(one), _display_names=names, _open_as_audit=partial(self._copy_focused_on_comparison, one))
            for one in own
        )
        parts: dict[str, Any] = {part.name: getattr(found, part.name) for part in fields(found)}
        parts["findings"] = findings
        return FindingList(**parts)

    def overview(self) -> Overview:
        """Return the raw and like-for-like gaps of one comparison, and the standard measures for each category.

        With no class named, the comparison is of everybody else against the largest category.

        Examples
        --------
        >>> audit = Audit(read_table("sample_data/berkeley.csv"), "Admit", "Admitted", "Gender", "Female")
        >>> gap = audit.overview().gap
        >>> round(gap.raw, 2), round(gap.estimate, 2)
        (-0.14, 0.0)
        """
        self._analysis.check_report_section_applies(Section.GAPS)
        return self._with_notes_as_text(self._analysis_of_one_comparison.overview)

    def groups(self, compare: str = "like-for-like") -> FlaggedGroups:
        """Return the groups that fared worse, found by association rules and filtered by regression, strongest first.

        Parameters
        ----------
        compare
            Whom a group is compared with: "like-for-like" is the reference class in the same situation, "all-others"
            is every other category in the same situation, and "everyone" is everybody outside the group.

        Examples
        --------
        >>> audit = Audit(read_table("sample_data/hiring.csv"), "Hired", "Y", "Age", reference="25 or under")
        >>> len(audit.groups())
        2
        """
        self._analysis.check_report_section_applies(Section.GROUPS)
        chosen = CompareWith(SingleChoiceOption(CompareWith).parse_and_validate(compare, "`compare`"))
        return self._with_notes_as_text(self._analysis_of_one_comparison.groups, chosen)

    def funnel(self) -> Funnel:
        """Return the gap at each step from one of the `stages` to the next, among those who reached that step.

        Examples
        --------
        >>> table = read_table("sample_data/process.csv")
        >>> audit = Audit(table, "Furthest stage", sensitive="Sex", protected="Female")
        >>> [passage.end for passage in audit.funnel() if passage.at_fault]
        ['Interviewed']
        """
        if (funnel := self._analysis_of_one_comparison.funnel()) is None:
            raise InputError(say("A funnel needs the `stages` of the whole process, and no single `stage`."))
        return with_notes_as_text(funnel)

    def trend(self) -> Trend:
        """Return the gap in each period, and a test of whether it changed.

        Examples
        --------
        >>> table = read_table("sample_data/process.csv")
        >>> audit = Audit(table, "Furthest stage", sensitive="Sex", period_unit="quarter")
        >>> len(audit.trend())
        4
        """
        if (trend := self._analysis_of_one_comparison.trend()) is None:
            raise InputError(say("No column seems to tell when. Name one of dates or periods as `period`."))
        return trend

    def cutoffs(self) -> pd.DataFrame:
        """Return a row for each cut-off of the score, with the pass rates and the impact ratio that it would give.

        Examples
        --------
        >>> audit = Audit(read_table("sample_data/process.csv"), "Test score", cutoff=55)
        >>> passing = audit.cutoffs().query("lowest_ratio >= 0.8")
        """
        return self.score_review().table.copy()

    def score_review(self) -> Cutoffs:
        """Return how well the score predicts in each class, and how a second score compares at the same pass rate.

        Examples
        --------
        >>> audit = Audit(read_table("sample_data/process.csv"), "Test score", cutoff=55)
        >>> review = audit.score_review()
        """
        if (found := self._analysis_of_one_comparison.cutoffs()) is None:
            raise InputError(say("No column seems to be a score with a cut-off. Name it in `score_columns`."))
        return found

    def alternatives(self) -> pd.DataFrame:
        """Return a row for each other rule that was tried, with its lowest impact ratio and its accuracy.

        No rule sees a trait. The audit needs `truth`, the column of what really happened later.

        Examples
        --------
        >>> table = read_table("sample_data/process.csv")
        >>> audit = Audit(table, "Test score", cutoff=55, truth="Licensed later", truth_favourable="Yes")
        >>> better = audit.alternatives().query("better")
        """
        if (found := self._analysis.alternative_rules()) is None:
            raise InputError(say("Rules are compared by their accuracy. Name the column of true outcomes as `truth`."))
        return found.table.copy()

    def scores(self) -> pd.DataFrame:
        """Return the scores D, D_bar and delta of each protected person, on the index of the table.

        D is a person's outcome minus the mean of their matches in the reference class. D_bar and delta say how much
        worse protected people fare in that person's situation, by matching and by nearest neighbours.

        Examples
        --------
        >>> audit = Audit(read_table("sample_data/berkeley.csv"), "Admit", "Admitted", "Gender", "Female")
        >>> list(audit.scores())
        ['D', 'D_bar', 'delta']
        """
        self._analysis.check_report_section_applies(Section.PEOPLE)
        scores = self._analysis_of_one_comparison.individual_scores().scores
        (rows, places) = self._analysis_of_one_comparison.study.rows_with_individual_scores
        values = {name.value: scores[name].values[places] for name in LISTED_SCORES}
        return pd.DataFrame(values, index=self._analysis.table_columns.table.index[rows])

    @rejects_unknown_keywords
    def repair(
        self,
        method: str = RepairMethod.RELABEL,
        *,
        score: str | None = None,
        threshold: float | None = None,
        share: float | None = None,
        groups_only: bool = False,
        value: Any = None,
        budget: float | None = None,
        back_pay: int | None = None,
        monthly: bool = False,
        drop: Columns = None,
    ) -> Repaired:
        """Return a repaired copy of the table. By default, those who fared worse get what comparable others got.

        Parameters
        ----------
        method
            "relabel" changes decisions or raises amounts; "reweigh" adds weights; "resample" repeats and drops rows;
            "remove" takes out the sensitive columns.
        score
            The score by which the worst treated are relabelled first: "D", "D_bar", "delta" or "Delta".
        threshold
            Relabel the refused people whose score is at least this far to the worse side.
        share
            Relabel this fraction of the protected class.
        groups_only
            Whether to change only people inside flagged groups.
        value
            The favourable value to write. By default, the commonest.
        budget
            For an amount, the most that all raises may cost.
        back_pay
            For pay, also price the gap of this many past months.
        monthly
            For back pay, whether the amounts are a month's and not a year's.
        drop
            For "remove", more columns to take out.

        Examples
        --------
        >>> repaired = Audit(read_table("sample_data/employer.csv"), "Hired", "Yes").repair()
        >>> len(repaired.table), len(repaired.changes) > 0
        (9000, True)
        """
        plan = RepairPlan(**_arguments_as_options(locals()))
        self._analysis.check_report_section_applies(Section.REPAIR)
        repaired = (self._analysis_of_one_comparison if plan.relabels_worst_scores_first else self._analysis).repair(
            plan
        )
        dataset = repaired.dataset.with_table(repaired.dataset.to_frame())
        repaired = with_notes_as_text(replace(repaired, dataset=dataset, changes=repaired.changes.copy(deep=False)))
        self._repairs.add(repaired)
        return repaired

    def review(self, repaired: Repaired) -> RepairReview:
        """Audit a repaired table again, and return its gaps, groups and accuracy before and after.

        Parameters
        ----------
        repaired
            What this audit's own `repair` returned.

        Examples
        --------
        >>> audit = Audit(read_table("sample_data/employer.csv"), "Hired", "Yes")
        >>> len(audit.review(audit.repair()).findings_after)
        0
        """
        if repaired not in self._repairs:
            raise InputError(say("`review` takes what this audit's own `repair` returned."))
        return with_notes_as_text(
            (
                self._analysis_of_one_comparison if repaired.plan.relabels_worst_scores_first else self._analysis
            ).review_repair(repaired.plan)
        )

    @rejects_unknown_keywords
    def write(
        self,
        folder: str | os.PathLike[str],
        *,
        language: str | None = None,
        paper: str | None = None,
        auditor: str | None = None,
        sections: Iterable[str] | None = None,
        smallest_cell: int | None = None,
        for_counsel: bool = False,
        privileged: bool = False,
        compare: Iterable[str] | None = None,
        without_each: bool = False,
        keep_formulas: bool = False,
        local_law_144: bool = False,
        sex_column: Hashable = None,
        race_column: Hashable = None,
        tool: str | None = None,
        tool_date: str | None = None,
        audit_date: str | None = None,
        data_source: str | None = None,
        why_omitted: str | None = None,
        pay_report: str | Iterable[str] | None = None,
        variable_pay: Columns = None,
        variable_pay_period: str | None = None,
        pay_period: str | None = None,
        hours_worked: Hashable = None,
        yearly_hours: float | None = None,
        worker_category: Columns = None,
        category_bands: PerColumn | None = None,
        pay_criteria: Columns = None,
        pay_letters: bool = False,
        letter_for: Any = None,
        entity: Hashable = None,
        women: Any = None,
        men: Any = None,
        owbpa_list: bool = False,
        job_title: Hashable = None,
    ) -> WrittenFiles:
        """Write the report, the repaired table and every other file of `fairaudit run`: all of them, or none.

        Parameters
        ----------
        folder
            It is made if need be. Only files that an earlier run recorded there are replaced.
        language
            The language of the report and the EU's files: "en" (the default), "de", "fr" or "es".
        paper
            "A4" (the default) or "Letter".
        auditor
            Who signs the report.
        sections
            The sections of the report, such as "summary" and "repair". By default, all but the repair.
        smallest_cell
            Figures about fewer people are withheld from what is handed in. The default is 5.
        for_counsel
            Whether to withhold nothing, and say so on every page.
        privileged
            Whether every page of the report bears a legend of legal privilege.
        compare
            Further searches for groups: "everyone" or "all-others".
        without_each
            Whether to add the gap without each context variable. A small table gets it anyway.
        keep_formulas
            Whether text that a spreadsheet would run as a formula is written untouched.
        local_law_144
            Whether to write the summary that New York City's Local Law 144 requires.
        sex_column
            The column of sex, for statutory tables. It is guessed unless given.
        race_column
            The column of race or ethnicity, likewise.
        tool
            For Local Law 144, the name of the tool that was audited.
        tool_date
            When the employer began to use that tool.
        audit_date
            The date of the audit. By default, today.
        data_source
            Whose data it is, and of when.
        why_omitted
            Why categories under 2% are left out.
        pay_report
            The laws whose figures on pay to write: "GB", "EU" or both.
        variable_pay
            The columns of bonus or variable pay.
        variable_pay_period
            What variable pay is for: "year", "month" or "hour".
        pay_period
            What basic pay is for, likewise.
        hours_worked
            The column of hours, where pay is by the hour.
        yearly_hours
            The paid hours of a full-time year.
        worker_category
            The columns that make the EU's categories of workers.
        category_bands
            Where the bands of such a column start, as in ``{"Points": [300]}``.
        pay_criteria
            The columns by which the employer explains a category's gap. By default, the context.
        pay_letters
            Whether to write a letter on their pay for every worker.
        letter_for
            The IDs of the workers to write a letter for.
        entity
            The column of employing entities, each of which gets its own figures.
        women
            The value for women in the column of sex. It is guessed unless given.
        men
            The value for men, likewise.
        owbpa_list
            Whether to write a US layoff's list of job titles and ages.
        job_title
            The column of job titles, for that list.

        Returns
        -------
        Written
            The paths of the `files`, and `notes` on what to know before passing them on.

        Examples
        --------
        >>> audit = Audit(read_table("sample_data/berkeley.csv"), "Admit", "Admitted", "Gender", "Female")
        >>> written = audit.write("results", language="de")
        >>> written.files[0].name
        'report.pdf'
        """
        options = _arguments_as_options(locals(), "folder")
        results = ResultsFolder(Path(folder), STANDARD_FILES, [self._file] if self._file else [])
        source = path_relative_to_folder(results.path, self._file) if self._file else None
        # The defaults are filled in again, because a law on pay may add to the question.
        proposal = fill_in_default_options(self._dataset, self._options | options)
        analysis = analysis_from_proposed_options(proposal, earlier=self._analysis.with_selected_comparison(None))
        return write_results(results, analysis, analysis.request, Notes(), source)
