from pathlib import Path

from tests.docs.runner import run_page

TUTORIAL = Path(__file__).parents[2] / "docs/tutorial.md"


def test_every_block_of_the_tutorial_does_what_it_shows(tmp_path):
    assert run_page(TUTORIAL, tmp_path) == TUTORIAL.read_text().count("```") // 2
