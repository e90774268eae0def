"""Finding a SKILL.md, in any case, without the scanner, which takes a hook too long to import."""

import os


def is_skill_file(path: str) -> bool:
    return os.path.basename(path).lower() == "skill.md" and os.path.isfile(path)


def skill_file_above(path: str) -> str | None:
    """The file of the innermost skill whose folder is, or holds, that absolute path."""
    while os.path.basename(path):
        try:
            names = [name for name in os.listdir(path) if name.lower() == "skill.md"]
        except OSError:
            names = []
        if names:
            return os.path.join(path, min(names))
        path = os.path.dirname(path)
    return None
