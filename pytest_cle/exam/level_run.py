"""The rules of one level, step by step. A driver calls `open`, then `take_turn` and `submit`, then `finish`."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial

from cle_reviewer.rubric import ItemVerdict
from pytest_cle.errors import CostLimitReached, Fault
from pytest_cle.exam.equipment import CONTROLS
from pytest_cle.exam.gating import ends_conversation
from pytest_cle.exam.hall import Hall, Tab
from pytest_cle.exam.lane import Lane
from pytest_cle.exam.messages import Messages
from pytest_cle.exam.recall import score_recall
from pytest_cle.exam.review import Review, load_checks
from pytest_cle.exam.turns import RunningTurn, TurnEnd
from pytest_cle.harnesses.base import AnswerKey
from pytest_cle.ladder.lessons import Variant
from pytest_cle.runs.folder import VERDICT_FILE, write_record
from pytest_cle.runs.plan import Need, Step, level_key
from pytest_cle.runs.results import LevelResult, Outcome, Submission
from pytest_cle.usage import Usage

CLOSING_SECONDS = 300


@dataclass(frozen=True)
class Verdict:
    passed: bool
    final: bool
    feedback: str
    """The next message to the agent, unless the verdict is final."""
    items: list[ItemVerdict]


class LevelRun:
    def __init__(self, hall: Hall, lane: Lane, step: Step) -> None:
        self.step, self.lane = step, lane
        self.message = ""
        """What the agent is to be told next."""
        self.result: LevelResult | None = None
        self._hall = hall
        self._variant = Variant(hall.equipment.ladders[step.ladder], hall.settings.seed, step.repeat)
        self._level = self._variant.ladder.level(step.level)
        self._lessons = self._variant.lessons(step.level)
        self._messages = Messages(self._variant.ladder)
        self._briefed = [need.lesson for need in step.needs if not self._was_taught(need)]
        self._tab = Tab(hall, step)
        self._unsubmitted: TurnEnd | None = None
        self._submissions: list[Submission] = []
        self._verdict: Verdict | None = None
        self._opened = False

    @property
    def has_final_verdict(self) -> bool:
        return bool(self._verdict and self._verdict.final)

    def open(self) -> None:
        if self._opened:
            return
        self._opened = True
        with self._faults_end_the_level():
            if not self._hall.ledger.may_spend():
                raise CostLimitReached
            self._hall.folder.level(self.step).mkdir(parents=True, exist_ok=True)
            self._hall.folder.log("level opened", level=self.step.key)
            self._tab.live.enter("preparing")
            self.lane.move_to(self.step, self._variant)
            if self._hall.settings.harness not in CONTROLS:
                load_checks(self._hall, self._variant, self._level)
            conversation = self.lane.conversation
            context = self._messages.outcome(conversation.untold_verdict)
            if not conversation.knows_workbench:
                context += self._messages.introduction(mid_conversation=conversation.begun)
            conversation.begun = conversation.knows_workbench = True
            task = self._variant.render(self._level.task, self.step.level)
            briefing = [self._lessons[name].say for name in self._briefed]
            self.message = self._messages.opening(
                self._level, task, context=context, briefing=briefing, time=self.step.timeout
            )

    def take_turn(self, message: str) -> None:
        with self._faults_end_the_level():
            number = self._next_number()
            if self._unsubmitted:
                raise Fault("test", "the agent has ended its turn. Call cle_reviewer.submit() before the next one.")
            self._tab.live.enter(f"attempt {number}/{self.step.attempts}")
            records = self._hall.folder.submission(self.step, number)
            turn = RunningTurn(self._hall, self.lane.seat(), self._tab, records, self._time_left)
            self._unsubmitted = turn.take(message, self._answer_key() if number == 1 else None)
            self.lane.memory.settle()

    def submit(self) -> Verdict:
        with self._faults_end_the_level():
            number = self._next_number()
            turn, self._unsubmitted = self._unsubmitted or TurnEnd("agent", 0, Usage()), None
            records = self._hall.folder.submission(self.step, number)
            self._tab.live.enter(f"review {number}/{self.step.attempts}")
            self._hall.store.freeze(self.lane.checkpoint(records).workspace, records / "files")
            self._hall.folder.log("submitted", level=self.step.key, number=number)
            review = Review(self._hall, self._variant, self._level, self.lane.workbench.frozen(records / "files"))
            items = review.verdicts(self._tab, records / "review")
            submission = Submission(number=number, items=items, **turn._asdict())
            write_record(records / VERDICT_FILE, submission)
            self._hall.folder.log("reviewed", level=self.step.key, number=number, unmet=len(submission.unmet))
            self._submissions.append(submission)
            self._verdict = self._rule_on(submission)
            self.message = self._verdict.feedback
            return self._verdict

    def finish(self) -> LevelResult:
        """Does whatever the driver has left undone, and ends the conversation if this level is its last."""
        if self.result is None:
            while not (self._verdict and self._verdict.final):
                if not self._unsubmitted:
                    self.take_turn(self.message)
                self.submit()
            outcome: Outcome = "passed" if self._verdict.passed else "failed"
            told = self._verdict.passed if self._hall.settings.mode == "gated" else None
            self.lane.conversation.untold_verdict = told
            results = {**self.lane.results, self.step.key: LevelResult.of(self.step, outcome)}
            with self._faults_end_the_level(f"the last submission {outcome}, but then the closing turn broke: "):
                if ends_conversation(self.step, self.lane.steps, results):
                    # The verdict is paid for, and at the limit no later level will run on this state.
                    with suppress(CostLimitReached):
                        self._close_conversation(told)
            return self.end(outcome)
        return self.result

    def end(self, outcome: Outcome, reason: str = "", **details: object) -> LevelResult:
        """Records the level's result. The first one stands."""
        if self.result is None:
            unbriefed = [need for need in self.step.needs if need.lesson not in self._briefed]
            first = self._submissions[0].items if self._submissions else []
            self.result = LevelResult.of(
                self.step,
                outcome,
                reason=self._hall.mask(reason),
                submissions=self._submissions,
                recall=score_recall(unbriefed, self._lessons, first),
                briefed=self._briefed,
                unjudged=len(self._level.items) - len(first) if first else 0,
                seconds=self._tab.seconds,
                usage=self._tab.usage["agent"],
                review_usage=self._tab.usage["reviewer"],
                **details,
            )
            self.lane.results[self.step.key] = self.result
            self._tab.live.end()
            self._hall.folder.save_result(self.result)
        return self.result

    @property
    def _time_left(self) -> float:
        return self.step.timeout - self._tab.seconds

    def _next_number(self) -> int:
        if self.result or self.has_final_verdict:
            raise Fault("test", f"{self.step.name} is over: it takes no more turns or submissions.")
        return len(self._submissions) + 1

    def _rule_on(self, submission: Submission) -> Verdict:
        passed = not submission.unmet
        final = passed or submission.number >= self.step.attempts or self._time_left <= 0
        categories = dict.fromkeys(item.category for item in submission.unmet)
        told = list(categories) if self._hall.settings.feedback == "categories" else []
        return Verdict(passed, final, "" if final else self._messages.retry(told, self._time_left), submission.items)

    def _close_conversation(self, passed: bool | None) -> None:
        self._tab.live.enter("closing turn")
        records, seconds = self._hall.folder.closing(self.step), min(CLOSING_SECONDS, self.step.timeout)
        RunningTurn(self._hall, self.lane.seat(), self._tab, records, seconds).take(self._messages.closing(passed))
        self.lane.memory.settle()
        self.lane.checkpoint(records)

    def _was_taught(self, need: Need) -> bool:
        # A teacher in another lane is a ladder whose state was reset, and a reset never causes a briefing.
        teacher = self.lane.results.get(level_key(need.taught_in, need.taught_at, self.step.repeat))
        return need.distance is not None and (teacher is None or teacher.graded)

    def _answer_key(self) -> AnswerKey | None:
        if self._hall.settings.harness != "reference":
            return None
        here = self.step.ladder, self.step.level
        taught = [name for name, lesson in self._lessons.items() if (lesson.home[0], lesson.taught) == here]
        return AnswerKey(self._lessons, [*taught, *self._briefed], partial(self.lane.workbench.solve, self._level))

    @contextmanager
    def _faults_end_the_level(self, preface: str = "") -> Iterator[None]:
        try:
            yield
        except CostLimitReached:
            self.end("not_run", f"not run: the run has spent the ${self._hall.settings.max_cost:g} of --cle-max-cost")
            raise
        except Fault as fault:
            self.end("error", f"{preface}{fault}", blame=fault.blame)
            raise
        except Exception as error:
            cause = str(error) if isinstance(error, OSError) else traceback.format_exc(limit=-8)
            self.end("error", f"{preface}{cause}", blame="machine" if isinstance(error, OSError) else "pytest-cle")
            raise
