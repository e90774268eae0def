"""The folders in which agent hosts keep their settings and look for skills."""

import os
from pathlib import Path

from ontobus.support.errors import InvalidInput

HOSTS = ("openclaw", "claude-code", "opencode")

_CONFIG = {
    "openclaw": ("OPENCLAW_STATE_DIR", "~/.openclaw", ""),
    "claude-code": ("CLAUDE_CONFIG_DIR", "~/.claude", ""),
    "opencode": ("XDG_CONFIG_HOME", "~/.config", "opencode"),
}
"""The variable that names a folder, the folder where it is unset, and the host's own folder inside that."""


def config_folder(host: str) -> Path:
    """The user's own folder of settings for that host. It need not exist."""
    if host not in HOSTS:
        raise InvalidInput(f"unknown host {host!r}", fix=f"name one of {', '.join(HOSTS)}")
    variable, default, inner = _CONFIG[host]
    return Path(os.path.abspath(os.path.expanduser(os.environ.get(variable) or default)), inner)


def host_folders(host: str) -> tuple[str, ...]:
    """The folders from which that host loads skills, spelled for the policy's `skills`.

    Of two skills with one name, the host uses the one in the earlier folder.
    """
    return _folders(host, _spelled(config_folder(host)))


def _folders(host: str, config: str) -> tuple[str, ...]:
    if host == "openclaw":
        return (
            "skills",
            ".agents/skills",
            "~/.agents/skills",
            f"{config}/skills",
            f"{config}/agents/*/agent/workshop-skills",
        )
    if host == "claude-code":
        return (f"{config}/skills", ".claude/skills", f"{config}/plugins/cache/*/*/*/skills")
    return (
        ".opencode/skills",
        ".opencode/skill",
        f"{config}/skills",
        f"{config}/skill",
        ".agents/skills",
        ".claude/skills",
        "~/.agents/skills",
        "~/.claude/skills",
    )


def known_folders() -> tuple[str, ...]:
    """Every folder from which some host loads skills, those that ontobus can't be wired into included."""
    folders = [folder for host in HOSTS for folder in host_folders(host)]
    folders += (".github/skills", ".cursor/skills", ".gemini/skills")
    folders += ("~/.copilot/skills", "~/.github/skills", "~/.cursor/skills", "~/.gemini/skills")
    return tuple(dict.fromkeys(folders))


def usual_folders() -> list[str]:
    """The hosts' folders for a user who has moved none of their settings."""
    return [
        folder
        for host, (_, default, inner) in _CONFIG.items()
        for folder in _folders(host, Path(default, inner).as_posix())
    ]


def _spelled(folder: Path) -> str:
    """From `~` where it lies in the home folder, so that a shared policy suits each user."""
    home = os.path.abspath(os.path.expanduser("~"))
    if folder.is_relative_to(home):
        return Path("~", folder.relative_to(home)).as_posix()
    return folder.as_posix()
