"""Where the example skills are."""

import shutil
from pathlib import Path

import ontobus
from ontobus.support.errors import InvalidInput

_SKILLS = ("email-commitments", "task-manager", "daily-brief")


def install_examples(skills_folder: Path) -> None:
    """Copy the example skills, without their modes: an installed package may be read-only."""
    examples = _examples_folder()
    for name in _SKILLS:
        for file in (examples / name).rglob("*"):
            place = file.relative_to(examples)
            if file.is_file() and not {"tests", "__pycache__"}.intersection(place.parts):
                (skills_folder / place).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, skills_folder / place)


def _examples_folder() -> Path:
    """Return the examples' folder: inside the package in a wheel, and beside it in a checkout."""
    package = Path(ontobus.__file__).parent
    for folder in (package / "skills_example", package.parent / "skills_example"):
        if all((folder / name).is_dir() for name in _SKILLS):
            return folder
    raise InvalidInput(f"the example skills are missing from {package}", fix="install ontobus again")
