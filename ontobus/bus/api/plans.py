"""Applying a plan, and keeping a record of how it went."""

from collections.abc import Collection
from contextlib import suppress
from typing import Any

from ontobus.bus.api.opening import current_cause
from ontobus.bus.commit.request import Receipt
from ontobus.bus.session.protocol import Session
from ontobus.graph.model import new_entity_id, now
from ontobus.support.errors import OntobusError, StoreUnavailable
from ontobus.support.jsontext import Json


class PlanReceipt(Receipt):
    """What a plan did."""

    dry_run: bool
    action: str | None
    """The id of the Action that records it, if one was asked for."""


def apply_plan(
    session: Session, plan: Any, *, ack: Collection[str] = (), dry_run: bool = False, record: bool = False
) -> PlanReceipt:
    """Commit a plan, all or nothing. With `record` an Action tells the outcome, which needs that right."""
    cause = current_cause()
    if not record or not isinstance(plan, list):
        receipt = session.commit(plan, list(ack), cause=cause, dry_run=dry_run)
        return {**receipt, "dry_run": dry_run, "action": None}
    actor = session.describe()["skill"] or "operator"
    action = _action(actor, "success", {"steps": len(plan)})
    try:
        receipt = session.commit([*plan, action], list(ack), cause=cause, dry_run=dry_run)
    except OntobusError as error:
        if error.step == len(plan) + 1:
            error.step = None
        elif not dry_run and not isinstance(error, StoreUnavailable):
            # Not the message, which may quote a value that the Action's readers have no right to.
            details = {
                "steps": len(plan),
                "step": error.step,
                "error": type(error).__name__,
                "rule": error.rule,
            }
            with suppress(OntobusError):
                session.commit([_action(actor, "failure", details)], cause=cause)
        raise
    return {**receipt, "results": receipt["results"][:-1], "dry_run": dry_run, "action": action["id"]}


def _action(actor: str, outcome: str, details: Json) -> Json:
    # An Action must have a target that exists. A plan has many, or after a failure none, so it names itself.
    action_id = new_entity_id("Action")
    properties = {"type": "plan", "target": action_id, "timestamp": now(), "actor": actor, "outcome": outcome}
    return {
        "op": "create",
        "type": "Action",
        "id": action_id,
        "properties": properties | {"details": details},
    }
