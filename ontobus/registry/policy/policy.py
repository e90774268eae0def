"""The workspace's policy, ontobus.yaml."""

import os
from typing import Any, Literal, NamedTuple

from ontobus.contracts.contract import WILDCARD, Contract, contract_from_cache
from ontobus.support.stamps import cached_settings
from ontobus.support.workspace import Workspace

DEFAULT_FOLDERS = ("skills", ".agents/skills", ".claude/skills")
INVALID_SETTINGS = "invalid-settings"
"""The `rule` of the refusal that everyone gets while the policy or the lock can't be read."""


class Seal(NamedTuple):
    """What a sealed skill keeps: folders to write in, the network, environment variables, paths to read."""

    write: tuple[str, ...] = ()
    network: bool = False
    env: tuple[str, ...] = ()
    read: tuple[str, ...] = ()

    def within(self, other: "Seal") -> "Seal":
        """Less what the other doesn't allow."""
        return Seal(
            tuple(folder for folder in self.write if folder in other.write),
            self.network and other.network,
            tuple(name for name in self.env if name in other.env),
            tuple(path for path in self.read if path in other.read),
        )


class ForbiddenFlow(NamedTuple):
    source: str
    target: str
    except_via: tuple[str, ...]
    line: int


class Policy(NamedTuple):
    """`ignore` gives, for a rule, the skills to which it doesn't apply. `lines` is by top-level key."""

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


def load_policy(workspace: Workspace) -> Policy:
    """Raises ContractViolation if it can't be read: a policy that is skipped would open access."""
    if not os.path.lexists(workspace.policy):
        return NO_POLICY

    def parse() -> Policy:
        from ontobus.registry.policy.parsing import parse_policy, read_settings

        return read_settings(workspace.policy, parse_policy)

    return cached_settings(workspace, workspace.policy, parse, _from_cache)


def seal_from_cache(stored: Any) -> Seal:
    write, network, env, read = stored
    return Seal(tuple(write), network, tuple(env), tuple(read))


def _from_cache(stored: Any) -> Policy:
    policy = Policy._make(stored)
    return policy._replace(
        skills=tuple(policy.skills),
        contracts={name: contract_from_cache(contract) for name, contract in policy.contracts.items()},
        observe=tuple(policy.observe),
        deny={name: tuple(types) for name, types in policy.deny.items()},
        forbid_flows=tuple(
            ForbiddenFlow(source, target, tuple(via), line)
            for source, target, via, line in policy.forbid_flows
        ),
        sealed={name: seal_from_cache(seal) for name, seal in policy.sealed.items()},
        ignore={rule: tuple(names) for rule, names in policy.ignore.items()},
    )
