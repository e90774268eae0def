import re
import shutil
from pathlib import Path

import pytest

from ontobus.cli.main import COMMANDS
from tests.docs.runner import run_page

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize(
    ("page", "blocks"),
    [("README.md", 2), ("docs/commands.md", 3), ("docs/python.md", 3), ("docs/bus.md", 12)],
)
def test_the_examples_run(tmp_path, page, blocks):
    assert run_page(ROOT / page, tmp_path) == blocks


def test_the_mail_example_runs(tmp_path):
    ignored = shutil.ignore_patterns("tests", "__pycache__", "deadline-calendar")
    shutil.copytree(ROOT / "skills_example", tmp_path / "skills", ignore=ignored)
    assert run_page(ROOT / "docs/mail.md", tmp_path) == 1


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_every_command_is_listed():
    listed = (ROOT / "docs/commands.md").read_text()
    assert [name for name in COMMANDS if f"`{name}`" not in listed] == []
