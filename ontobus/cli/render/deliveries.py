"""Events on their way to consumers, for a terminal."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ontobus.bus.inbox.status import ConsumerStatus, EventSummary
from ontobus.support.wording import counted

if TYPE_CHECKING:
    from ontobus.bus.dispatch.jobs import DeliveryReport

_MOST_DEAD_LETTERS = 10


def event_text(summary: "EventSummary | DeliveryReport") -> str:
    return f"{summary['event']} {summary['type']} {summary['entity']}"


def delivery_line(delivery: "DeliveryReport") -> str:
    error = f"{delivery.get('error')}: {delivery.get('message')}"
    match delivery["outcome"]:
        case "delivered":
            delivered = f"delivered, {counted(delivery['operations'], 'operation')}"
            outcome = "; warning: ".join([delivered, *delivery["warnings"]])
        case "conflict":
            outcome = f"will run again; {error}"
        case "retrying":
            outcome = f"attempt {delivery['attempt']} failed, next at {delivery['due'][11:19]}Z; {error}"
        case _:
            outcome = f"dead letter {delivery['id']}; {error}"
    line = f"{delivery['timestamp'][:19]}Z {delivery['skill']} <- {event_text(delivery)}: {outcome}"
    return " ".join(line.split())


def status_lines(status: ConsumerStatus) -> Iterator[str]:
    served = "dispatcher alive" if status["dispatcher"] else "no dispatcher running; start `ontobus watch`"
    dead = status["dead_letters"]
    yield f"{status['skill']}: {served if status['handlers'] else 'pulls its own inbox'}"
    yield f"  backlog {status['backlog']}, retrying {status['retrying']}, dead letters {len(dead)}"
    if oldest := status["oldest"]:
        yield f"  oldest: {event_text(oldest)}, from {oldest['timestamp'] or 'an unknown time'}"
    for letter in dead[:_MOST_DEAD_LETTERS]:
        why = f"along {letter['chain']}" if letter["chain"] else f"on attempt {letter['attempts']}"
        yield f"  dead: {letter['id']}  {event_text(letter)}: {letter['error']} {why}"
    if len(dead) > _MOST_DEAD_LETTERS:
        yield f"  and {len(dead) - _MOST_DEAD_LETTERS} more; --json lists them all"
