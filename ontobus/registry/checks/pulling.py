"""Telling whether anyone pulls a skill's inbox. Every reader has one, and most never look in it."""

import re
from collections.abc import Sequence
from contextlib import closing, suppress

from ontobus.contracts.skillfile import read_start, text_of_start
from ontobus.graph.log.store import LogStore
from ontobus.graph.store import Store
from ontobus.graph.stored_view import StoredView
from ontobus.graph.stores import open_store
from ontobus.registry.skills.registry import Registry
from ontobus.registry.skills.skill import Skill
from ontobus.registry.skills.sources import SkillSources
from ontobus.support.errors import OntobusError

_SOURCE_BYTES = 1024 * 1024
_COMMAND_OR_TOOL = re.compile(r"ontobus\b.{0,200}\b(?:inbox|ack)\b|(?:\b|_)(?:read_inbox|ack_events)\b")
_METHOD = re.compile(r"\.(?:inbox|listen)\(")


def pullers(registry: Registry, skills: Sequence[Skill]) -> set[str]:
    """Return the names of the skills whose files pull an inbox, or that have acknowledged an event.

    Where the store can't be read, as often in CI, the files alone decide.
    """
    sources = SkillSources(registry)
    names = {skill.name for skill in skills if any(map(_pulls, sources.of(skill)))}
    if others := {skill.name for skill in skills} - names:
        with suppress(OntobusError), closing(open_store(registry.workspace, registry.policy.store)) as store:
            if _may_hold_deliveries(store):
                names |= store.read(lambda view: _acknowledging(view, others))
    return names


def _may_hold_deliveries(store: Store) -> bool:
    """Whether the store is worth asking. Building a log's index takes far longer than skimming the log."""
    if not isinstance(store, LogStore) or store.index.path.exists():
        return True
    try:
        with open(store.log.path, "rb") as log:
            return any(b'"consumer"' in line for line in log)
    except OSError:
        return False


def _pulls(file: str) -> bool:
    try:
        source = text_of_start(read_start(file, _SOURCE_BYTES))
    except OSError:
        return False
    if not any(word in source for word in ("ontobus", "read_inbox", "ack_events")):
        return False  # As in most files, and far sooner than by the patterns.
    return bool(_COMMAND_OR_TOOL.search(source) or ("ontobus" in source and _METHOD.search(source)))


def _acknowledging(view: StoredView, names: set[str]) -> set[str]:
    # A renamed skill's deliveries are recorded under its first name.
    consumers = {home.skill: home.consumer for home in view.notes().homes()}
    return {name for name in names if view.has_deliveries(consumers.get(name, name))}
