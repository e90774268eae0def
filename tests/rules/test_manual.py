import re
from pathlib import Path

from ontobus.graph.schema import schema_from_text
from ontobus.rules.grammar import parse

DOCS = Path(__file__).parents[2] / "docs"


def quoted(heading, column):
    section = (DOCS / "conditions.md").read_text().split(f"## {heading}\n")[1].split("\n## ")[0]
    cells = [line.split("|")[column] for line in section.splitlines() if line.startswith("| ")]
    found = re.findall("`(.+?)`", " ".join(cells))
    assert found
    return found


def test_the_forms_are_enforced():
    texts = quoted("Forms", 2) + quoted("What stays unenforced", 3)
    assert [text for text in texts if not parse(text)] == []


def test_the_unenforced_are_not():
    assert [text for text in quoted("What stays unenforced", 1) if parse(text)] == []


def test_the_example_schema_is_enforced_whole():
    schema = schema_from_text((DOCS / "schema.md").read_text().split("```")[1].removeprefix("yaml"), "s")
    assert schema.entity_type("Invoice").rules and schema.entity_type("Task").rules and not schema.findings
