"""The dependency map as Mermaid and as DOT. Nodes are numbered, so a name appears only inside a label."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from ontobus.cli.output import inert
from ontobus.cli.render.maps import skill_label
from ontobus.registry.map.dependencies import DependencyMap


class _Diagram(NamedTuple):
    """The nodes and arrows to draw, in any format."""

    skills: dict[str, str]
    types: dict[str, str]
    """Labels by node id, as `skills` has."""
    arrows: list[tuple[str, str, bool]]
    """From, to, and whether it is only an update."""


def _diagram(dependencies: DependencyMap, sealed: Collection[str]) -> _Diagram:
    ids = {name: f"s{number}" for number, name in enumerate(dependencies.skills())}
    diagram = _Diagram({ids[name]: skill_label(name, sealed) for name in ids}, {}, [])
    for number, (type_name, users) in enumerate(dependencies.types.items()):
        node = f"t{number}"
        diagram.types[node] = type_name
        diagram.arrows.extend((ids[name], node, False) for name in users.writers)
        diagram.arrows.extend((ids[name], node, True) for name in users.updaters)
        diagram.arrows.extend((node, ids[name], False) for name in users.readers)
    return diagram


def mermaid_lines(dependencies: DependencyMap, sealed: Collection[str]) -> Iterator[str]:
    skills, types, arrows = _diagram(dependencies, sealed)
    yield "flowchart LR"
    yield from (f'  {node}["{_mermaid_text(label)}"]' for node, label in skills.items())
    yield from (f'  {node}(["{_mermaid_text(label)}"])' for node, label in types.items())
    yield from (f"  {start} {'-. updates .->' if update else '-->'} {end}" for start, end, update in arrows)


def _mermaid_text(label: str) -> str:
    """Escape a label, which is read as HTML and Markdown: only letters, digits, spaces and hyphens stay."""
    return "".join(
        character if character.isalnum() or (position and character in " -") else f"#{ord(character)};"
        for position, character in enumerate(_on_one_line(label))
    )


def dot_lines(dependencies: DependencyMap, sealed: Collection[str]) -> Iterator[str]:
    skills, types, arrows = _diagram(dependencies, sealed)
    yield "digraph ontobus {"
    yield "  rankdir=LR;"
    yield from (f'  {node} [shape=box, label="{_dot_text(label)}"];' for node, label in skills.items())
    yield from (f'  {node} [shape=ellipse, label="{_dot_text(label)}"];' for node, label in types.items())
    for start, end, update in arrows:
        yield f"  {start} -> {end}{' [style=dashed, label=updates]' if update else ''};"
    yield "}"


def _dot_text(label: str) -> str:
    return _on_one_line(label).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")


def _on_one_line(label: str) -> str:
    return inert(" ".join(label.split()))
