import re
import subprocess
import sys

SAMPLE = """\
import ontobus

def handle(event: ontobus.Event, tx: ontobus.Transaction) -> None:
    print(event.event == "created", event.event == "due")
    print(event.event == "create")  # comparison-overlap
    tx.related("p1", direction="out")  # arg-type
    for link in tx.related("p1", direction="both"):
        print(link.direction == "incoming")
        print(link.direction == "in")  # comparison-overlap
    print(tx.history("p1")[0].event == "update")  # comparison-overlap
    print(tx.path("p1", "p2")[1].direction == "both")  # comparison-overlap
    print(tx.about("Ada").entity.id)  # union-attr
"""

MODELS = """\
from collections.abc import Callable
from typing import Any, assert_type

from pydantic import BaseModel

import ontobus
from ontobus import Entity

class Task(BaseModel):
    title: str

class Person(BaseModel):
    name: str

def by_model(graph: ontobus.Connection, tx: ontobus.Transaction) -> None:
    assert_type(graph.query(Task, {"title": "a"}, limit=1), list[Entity[Task | Any]])
    assert_type(tx.query(type=Task)[0].as_model(), Task | Any)
    assert_type(graph.search("a", Task)[0].as_model(), Task | Any)
    assert_type(graph.create(Task(title="a")), Entity[Task | Any])
    assert_type(graph.create(Task, {"title": "a"}, id="t1"), Entity[Task | Any])
    assert_type(graph.ensure(Task(title="a"), ["title"]), Entity[Task | Any])
    assert_type(tx.create(Task(title="a")), Entity[Task | Any])
    assert_type(tx.ensure(Task, {"title": "a"}), Entity[Task | Any])
    assert_type(graph.inbox(Task), list[ontobus.Event[Task | Any]])
    for event in graph.listen(Task):
        assert_type(event.entity.as_model(), Task | Any)
        graph.ack(event, graph.inbox(Task))
    assert_type(graph.query(Task)[0].as_model(Person), Person)
    print(graph.query(Task)[0].as_model().titel)  # union-attr
    tasks: list[Entity[Task]] = graph.query(Task)
    assert_type(tasks[0].as_model(), Task)
    greet(graph.query(Task)[0])  # arg-type

def greet(person: Entity[Person]) -> int:
    return person.as_model().name  # return-value

class Counting(ontobus.Connection):
    def create(self, type: Any, properties: Any = None, *, id: str | None = None) -> Entity:
        return super().create(type, properties, id=id)

def as_before_models(graph: ontobus.Connection, anything: Any, either: str | type[Task]) -> Entity:
    annotated: list[Entity] = graph.query(Task)
    annotated.append(Entity("t1", "Task", {}))
    reused = graph.query(Task)
    reused = graph.query(Person)
    reused += graph.search("a", Person)
    reused.extend(graph.query("Note"))
    reused.append(graph.create(Person(name="Ada")))
    one = graph.create(Task(title="a"))
    one = graph.create(Person(name="Ada"))
    one = graph.get("t1")
    mixed = [graph.create(Task(title="a")), graph.create(Person(name="Ada")), one]
    print([entity.id for entity in mixed + graph.query(Task) + graph.query(Person)])
    for model in (Task, Person):
        print(graph.query(model)[0].as_model(model), isinstance(one, Entity))
    events: list[ontobus.Event] = graph.inbox(Task)
    for event in graph.listen(Task):
        events.append(event)
    for event in graph.listen(Person):
        events.append(event)
    for row in graph.query(Task):
        print(row.as_model(Task).title)
    for row in graph.query(Person):
        print(row.as_model(Person).name, row == graph.query(Task)[0])
    first = graph.query(Task)[0]
    first = graph.query(Person)[0]
    print(first.id)
    ask: Callable[[str], list[Entity]] = graph.query
    assert_type(graph.query(), list[Entity])
    assert_type(graph.query("Task"), list[Entity])
    assert_type(graph.query(anything), list[Entity])
    assert_type(graph.search("a", anything), list[Entity])
    assert_type(graph.create(anything), Entity)
    assert_type(graph.query(either), list[Entity])
    return ask("Task")[0]
"""


def test_mypy_catches_the_marked_slips_and_nothing_else(tmp_path):
    """Away from the checkout, mypy reads the package's types only if it has `py.typed`."""
    samples = {"kinds_and_directions.py": SAMPLE, "models.py": MODELS}
    for name, sample in samples.items():
        (tmp_path / name).write_text(sample)
    command = [sys.executable, "-m", "mypy", "--strict", "--cache-dir=/dev/null", *samples]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)
    for name, sample in samples.items():
        found = re.findall(rf"^{re.escape(name)}:(\d+): error: .*\[(.+)\]$", result.stdout, re.MULTILINE)
        lines = enumerate(sample.splitlines(), 1)
        marked = [(str(number), line.partition("# ")[2]) for number, line in lines if "#" in line]
        assert found == marked, result.stdout + result.stderr
