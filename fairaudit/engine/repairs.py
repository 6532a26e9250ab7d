"""The repairs of one audit, and their reviews. A default one rests on the sound context alone."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from fairaudit.core.errors import InputError
from fairaudit.core.memo import Memo, kept
from fairaudit.core.notes import Code, Note
from fairaudit.engine.results import Results
from fairaudit.methods.findings.results import Finding, Findings
from fairaudit.methods.groups.results import describe
from fairaudit.methods.process.periods import Periods, periods_of
from fairaudit.methods.repair.accuracy import Accuracy
from fairaudit.methods.repair.harms import Harm, harms_of, is_absent
from fairaudit.methods.repair.proof import Classroom, Learnt
from fairaudit.methods.repair.rebalance import drawn_copies, resample, reweigh
from fairaudit.methods.repair.relabel import relabel
from fairaudit.methods.repair.remedy import remedy
from fairaudit.methods.repair.remove import remove
from fairaudit.methods.repair.result import Repaired
from fairaudit.methods.repair.review import Review, leakage, reversals, setbacks
from fairaudit.methods.repair.selection import Selection, restore, severity, worst_first
from fairaudit.spec.followups import Followups
from fairaudit.spec.plan import Method, Plan, ScoreName
from fairaudit.spec.settings import Settings
from fairaudit.study.prepare import Study, prepare_like


def _label(finding: Finding) -> str:
    question = finding.pair.question
    unit = {question.by or "unit": finding.unit} if finding.unit else {}
    return describe({finding.trait: finding.category} | unit | finding.conditions)


class Repairs:
    """`results` are those under the sound context. It lacks the `unsound` variables."""

    def __init__(
        self, results: Results, unsound: Sequence[str], is_open: bool, settings: Settings, followups: Followups
    ) -> None:
        self.results, self.unsound, self.is_open = results, unsound, is_open
        self.settings, self.followups, self.memo = settings, followups, Memo(len(Method) + 2)

    def _findings(self, results: Results) -> Findings:
        return results.findings(True, self.settings.of_groups, self.followups, True)

    def _periods(self, study: Study) -> Periods | None:
        with suppress(InputError):
            if (asked := self.followups).period:
                return periods_of(study, asked.period, asked.period_unit, asked.period_order)
        return None

    @kept
    def harms(self, groups_only: bool) -> tuple[list[tuple[Harm, Results]], list[Note]]:
        """Each with the results of its own comparison, the smallest first. A stage's is undone in the outcome."""
        if not self.is_open:
            harms, notes = harms_of(self.results.baseline, self.results.flagged(self.settings), groups_only)
            return [(harm, self.results) for harm in harms], notes
        findings, found = self._findings(self.results), []
        for finding in sorted(findings, key=lambda one: one.gap.size):
            cell = findings.over_all(finding)
            if finding.unit or finding.conditions or not groups_only:
                results = self.results.comparison(cell.question(in_unit=False))
                found.append((Harm.of(_label(finding), results.baseline, cell.gap.about, cell.gap), results))
        return found, [] if found else [Code.UNCHANGED_NO_FINDING()]

    @kept
    def _selection(self, groups_only: bool, score: ScoreName) -> Selection:
        (harms, notes), selection = self.harms(groups_only), Selection.none(self.results.study.population)
        for place, (harm, results) in enumerate(harms):
            badness = severity(harm.study, results.people(self.settings.of_people), score)
            selection = restore(selection, harm, place, badness)
        return replace(selection, notes=(*[Code.JUST_ENOUGH()] * bool(harms), *notes, *selection.notes))

    def _raises(self, plan: Plan) -> Repaired:
        study, (found, notes) = self.results.study, self.harms(plan.groups_only)
        raised = remedy(study, [harm for harm, _ in found], plan, self._periods(study))
        in_doubt = [Code.RAISES_IN_DOUBT()] if raised.changed and self.results.checked(self.is_open).asked else []
        return replace(raised, notes=(*in_doubt, *raised.notes, *notes))

    def _made(self, plan: Plan) -> Repaired:
        results, study = self.results, self.results.study
        if plan.method == Method.REMOVE:
            return remove(study, plan)
        if plan.is_worst_first:
            badness = severity(study, results.people(self.settings.of_people), plan.score)
            return relabel(
                study, worst_first(results.baseline, badness, plan, lambda: results.flagged(self.settings)), plan
            )
        if not study.outcome.measure.is_rate:
            return self._raises(plan)
        selection = self._selection(plan.groups_only, plan.score)
        if plan.method == Method.RELABEL:
            return relabel(study, selection, plan, [harm.label for harm, _ in self.harms(plan.groups_only)[0]])
        selection = replace(selection, notes=tuple(note for note in selection.notes if note.code != Code.CUT_IN_TIE))
        if plan.method == Method.REWEIGH:
            return reweigh(study, selection, plan)
        return resample(study, selection, plan, self.settings.seed)

    @kept
    def repair(self, plan: Plan) -> Repaired:
        """A repaired copy of the table."""
        plan.check_for(self.results.study.question)
        made = self._made(plan)
        left_out = [Code.WITHOUT_UNSOUND(columns=self.unsound)] if self.unsound and plan.method != Method.REMOVE else []
        return replace(made, notes=(*made.notes, *left_out))

    def audited_again(self, plan: Plan, before: Results) -> Results:
        """One question of the original table, put to the repaired one. Weights are judged by a resample."""
        repaired = self.repair(replace(plan, method=Method.RESAMPLE) if plan.method == Method.REWEIGH else plan)
        study, asked = before.study, self.results.study.question.values()
        if plan.method == Method.REMOVE:  # the sensitive columns are needed to see what is left
            return before.without(list(repaired.changes["column"]))
        if not repaired.changed:
            return before
        amended = {name: value for name, value in repaired.question.values().items() if value != asked[name]}
        again = prepare_like(study.recipe, repaired.dataset, replace(study.question, **amended))
        return Results(again, self.settings.seed, *before.baselines())

    @kept
    def _classroom(self) -> Classroom:
        return Classroom(self.results.study, self.settings.seed)

    @kept
    def learnt(self, plan: Plan | None) -> Learnt:
        """What a usual model makes of a repaired table, or of the original."""
        if not self.results.study.outcome.measure.is_rate:
            return Learnt((), Accuracy())
        study, classroom = self.results.study, self._classroom()
        if plan is None:
            return classroom.original
        if plan.method == Method.RELABEL:
            return classroom.taught(self.repair(plan).taken)
        if plan.method == Method.REMOVE:
            return classroom.taught(without=list(self.repair(plan).changes["column"]))
        factors = self._selection(plan.groups_only, plan.score).weights  # so that no table need be written out
        if plan.method == Method.RESAMPLE:
            factors = drawn_copies(study, factors, self.settings.seed) / np.maximum(study.population.counts, 1)
        return classroom.taught(factors=factors)

    def _left(self, plan: Plan) -> Findings:
        """Raises are judged in the period that they are for."""
        found = self._findings(self.audited_again(plan, self.results))
        if self.results.study.outcome.measure.is_rate:
            return found
        left = (one for one in found if not (one.over_time and is_absent(one.over_time.latest, one.over_time.earlier)))
        return replace(found, findings=tuple(left))

    @kept
    def review(self, plan: Plan, compared: Results, groups: bool) -> Review:
        """The gaps, and perhaps the `groups`, of one comparison before and after a repair, and what a model learns."""
        again, settings = self.audited_again(plan, compared), self.settings
        before, after = (results.gaps(settings.omit_small) for results in (compared, again))
        of_all = self.is_open and plan.method != Method.REMOVE
        return Review(
            before=before,
            after=after,
            groups_before=compared.flagged(settings),
            groups_after=again.flagged(settings) if groups else None,
            accuracy_before=self.learnt(None).accuracy,
            accuracy_after=self.learnt(plan).accuracy,
            leakage=(leakage(compared.baseline), leakage(again.baseline)),
            setbacks=setbacks(before, after) + ([] if of_all else reversals(compared.baseline, again.baseline)),
            passed_before=self.learnt(None).passed,
            passed_after=self.learnt(plan).passed,
            harmed=frozenset(
                (one.trait, one.category) for one in (self._findings(self.results) if self.is_open else ())
            ),
            findings_after=self._left(plan) if of_all else None,
        )
