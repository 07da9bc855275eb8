"""A run's whole configuration in words, with whatever a reader of its result should know."""

from collections.abc import Iterator

from pytest_cle.runs.folder import RunFolder
from pytest_cle.runs.plan import Plan, block_starts
from pytest_cle.text import count, duration, short_path

MAX_NAMED = 12


def header(folder: RunFolder, workers: int = 1) -> list[str]:
    plan = folder.plan
    lines = [*_agent(plan), *_exam(plan), f"run folder: {short_path(folder.path)}"]
    return lines + [f"note: {note}" for note in _notes(plan, workers)]


def _agent(plan: Plan) -> Iterator[str]:
    settings, setup = plan.settings, plan.setup
    details = {"model": settings.model, "at": settings.base_url, "running": settings.command}
    parts = [f"{settings.harness} {setup.harness_version}".strip()]
    parts += [f"{label} {value}" for label, value in details.items() if value]
    parts += [f"{key}={value}" for key, value in settings.harness_option.items()]
    yield f"harness: {', '.join(parts)}"
    yield f"carries over: {setup.carries_over}"
    access = {"mounts": list(map(str, settings.mount)), "variables": settings.env}
    extras = "".join(f"; {label}: {' '.join(values)}" for label, values in access.items() if values)
    hosts = " ".join(f"{host}:{port}" for host, port in settings.allow_host)
    network = "OPEN NETWORK" if settings.network == "open" else f"no network{hosts and f' but {hosts}'}"
    yield f"sandbox: {setup.sandbox}, {network if setup.isolated else 'NOT ISOLATED'}{extras}"


def _exam(plan: Plan) -> Iterator[str]:
    settings, setup = plan.settings, plan.setup
    names = list(dict.fromkeys(step.ladder for step in plan.steps))
    yield f"ladders: {_some(names)} ({count(len(plan.steps), 'level')})"
    attempts = "/".join(map(str, sorted({step.attempts for step in plan.steps})))
    times = sorted({step.timeout for step in plan.steps})
    limit = " to ".join(map(duration, dict.fromkeys([times[0], times[-1]])))
    budget = f"${settings.max_cost:g} in all" if settings.max_cost else "no cost limit"
    yield f"rules: {settings.mode}, K={attempts}, feedback {settings.feedback}, {limit} a level, {budget}"
    streams = count(len({step.stream for step in plan.steps}), "stream")
    start = f", from {short_path(settings.state_from)}" if settings.state_from else ""
    yield (
        f"state: reset {settings.reset}{start}, conversation {settings.conversation}, {streams},"
        f" {count(settings.repeats, 'repeat')}, seed {settings.seed}{', shuffled' if settings.shuffle else ''}"
    )
    if setup.checks_only:
        yield f"reviewer: none, checks only; {count(setup.judged_items, 'judged item')} left out"
    elif not setup.judged_items:
        yield "reviewer: not needed, since checks decide every item"
    elif setup.reviewer == "harness":
        yield f"reviewer: {settings.harness} with {settings.model}, so the model is judging its own work"
    else:
        yield f"reviewer: {setup.reviewer}{f' at {settings.reviewer_base_url}' if settings.reviewer_base_url else ''}"
    if settings.second_reviewer and setup.judged_items:
        yield f"second reviewer: {settings.second_reviewer}, whose verdict on unmet judged items stands"


def _notes(plan: Plan, workers: int) -> Iterator[str]:
    starts = block_starts(plan.steps, {name for name, ladder in plan.ladders.items() if ladder.drill})
    if blocks := list(dict.fromkeys(f"{step.ladder} L{step.level}" for step in starts)):
        yield f"a block starts at {_some(blocks)}: the reference solutions prepare the earlier levels"
    needs = [need for step in plan.steps for need in step.needs]
    if briefed := list(dict.fromkeys(need.lesson for need in needs if need.distance is None)):
        yield f"the agent is briefed on lessons whose teaching level does not run first: {_some(briefed)}"
    if all(need.distance is None or need.same_conversation for need in needs):
        hint = "; --cle-conversation level would" if any(need.same_conversation for need in needs) else ""
        yield f"this run tests no memory, as no lesson is needed outside the conversation that taught it{hint}"
    if workers > len(plan.lanes):
        yield (
            f"{workers - len(plan.lanes)} of {workers} workers will idle, as a stream never splits;"
            " --cle-streams each or --cle-repeats would use them"
        )


def _some(names: list[str]) -> str:
    more = f" and {len(names) - MAX_NAMED} more" if len(names) > MAX_NAMED else ""
    return ", ".join(names[:MAX_NAMED]) + more
