"""The workspace's policy, ontobus.yaml."""

import os
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from ontobus.contracts.contract import WILDCARD, Contract
from ontobus.support.workspace import Workspace

DEFAULT_FOLDERS = ("skills", ".agents/skills", ".claude/skills")
INVALID_SETTINGS = "invalid-settings"
"""The `rule` of the refusal that everyone gets while the policy or the lock can't be read."""
OLD_RELEASE_NOTICE = "upgrade ontobus, or delete the folder MEMORY_FILE.ontobus"
"""A key with no effect, for a memory file's store. 0.1.0 refuses it, and quotes up to 60 characters of it."""
FORBIDDEN_FLOW = "forbid_flows"
"""The `rule` of a refusal that only a new conversation gets past."""


class Seal(NamedTuple):
    """What a sealed skill keeps: folders to write in, the network, environment variables, paths to read."""

    write: tuple[str, ...] = ()
    network: bool = False
    env: tuple[str, ...] = ()
    read: tuple[str, ...] = ()
    log: bool = False
    """Whether it has a graph.jsonl of its own, for a script that opens that file itself."""

    def within(self, other: "Seal") -> "Seal":
        """Return this seal, less what the other doesn't allow."""
        return Seal(
            tuple(folder for folder in self.write if folder in other.write),
            self.network and other.network,
            tuple(name for name in self.env if name in other.env),
            tuple(path for path in self.read if path in other.read),
            self.log and other.log,
        )


class ForbiddenFlow(NamedTuple):
    """One rule of `forbid_flows`: the type `source` must not reach the skill `target`."""

    source: str
    target: str
    except_via: tuple[str, ...]
    line: int


class Policy(NamedTuple):
    """The policy's keys. `ignore` gives each rule's exempt skills, and `lines` each top-level key's line."""

    skills: tuple[str, ...]
    store: str | None
    anonymous: Literal["allow", "deny"]
    contracts: dict[str, Contract]
    observe: tuple[str, ...]
    deny: dict[str, tuple[str, ...]]
    forbid_flows: tuple[ForbiddenFlow, ...]
    sealed: dict[str, Seal]
    ignore: dict[str, tuple[str, ...]]
    lines: dict[str, int]
    no_contract: Literal["observe", "refuse"] = "refuse"
    programs: Mapping[str, str] = {}
    """Each program's script, as the policy spells it."""
    identify_scripts: bool = False
    pin_code: bool = False

    def observes(self, names: tuple[str, ...]) -> bool:
        """Whether `observe` lists a skill that is trusted under those names."""
        return bool(self.observe) and any(name in self.observe for name in (*names, WILDCARD))

    def restricted_names(self) -> dict[str, int]:
        """The skills that `deny`, `sealed` or `forbid_flows` names, each with a line that does."""
        return {
            **{flow.target: flow.line for flow in self.forbid_flows},
            **dict.fromkeys(self.sealed, self.lines.get("sealed", 1)),
            **dict.fromkeys(self.deny, self.lines.get("deny", 1)),
        }


NO_POLICY = Policy(DEFAULT_FOLDERS, None, "allow", {}, (), {}, (), {}, {}, {})


def program_files(workspace: Workspace, policy: Policy) -> dict[str, str]:
    """Return the absolute path of each program's script, by the program's name."""
    return {
        name: os.path.normpath(os.path.join(workspace.root, os.path.expanduser(path)))
        for name, path in policy.programs.items()
    }


def with_tuples(policy: Policy) -> Policy:
    """Return a policy that came from YAML or JSON, with each list made the tuple that it stands for."""
    return policy._replace(
        skills=tuple(policy.skills),
        observe=tuple(policy.observe),
        deny={name: tuple(types) for name, types in policy.deny.items()},
        forbid_flows=tuple(
            ForbiddenFlow(source, target, tuple(via), line)
            for source, target, via, line in policy.forbid_flows
        ),
        sealed={name: seal_from_cache(seal) for name, seal in policy.sealed.items()},
        ignore={rule: tuple(names) for rule, names in policy.ignore.items()},
    )


def seal_from_cache(stored: Any) -> Seal:
    write, network, env, read, log = stored
    return Seal(tuple(write), network, tuple(env), tuple(read), log)
