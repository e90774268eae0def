"""An entity's origins, as an indented tree."""

from collections.abc import Iterator

from ontobus.audit.origins import Origins, Step
from ontobus.cli.render.usage import author_text, time_text

_LEADS = {"cause": "caused by ", "creation": "earlier, ", "ref": "{} names ", "relation": "{} links it to "}


def origin_lines(origins: Origins) -> Iterator[str]:
    yield from map(_line, origins.steps)
    if origins.more:
        yield "there is more; raise --limit"
    if origins.deleted:
        yield f"{origins.steps[0].id} has since been deleted; see `ontobus history`"


def _line(step: Step) -> str:
    lead = _LEADS[step.via].format(step.name) if step.via else ""
    who = author_text(step.by, step.level)
    return f"{'  ' * step.depth}{lead}{step.type} {step.id}: {step.event} by {who}, {time_text(step.time)}"
