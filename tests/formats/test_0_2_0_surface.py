"""What 0.2.0 added to the lists of test_surface.py, and the words of users' files. Never take from them."""

import argparse
import asyncio
import dis
import inspect
import re
import runpy
import sys
from functools import cache, reduce
from pathlib import Path
from typing import get_args

import pytest

import ontobus
import ontobus.compat
import ontobus.testing
from ontobus.cli.main import parse
from ontobus.contracts.contract import EventName
from ontobus.contracts.model import ContractModel, SubscriptionModel
from ontobus.graph.schema import models as schema
from ontobus.registry.checks.catalogue import DIFF_RULES, RULES
from ontobus.registry.policy import models as policy
from tests.formats.test_surface import breaks, words_of

PACKAGE = Path(ontobus.__file__).parent
EXAMPLES = Path(__file__).parents[2] / "skills_example"
HELP = {"-h", "--help"}

EXPORTS = {ontobus: "GiveUp Retry"}
SIGNATURES = {
    "About": lambda entity, related, candidates: ...,
    "Link": lambda entity, relation, property, direction: ...,
    "HistoryEntry": (
        lambda id, event, timestamp, by, level, cause, changed, properties, relation, entity, type: ...
    ),
    "Event": lambda id, event, entity, changed, relation, by, cause, old, new, invalid=None: ...,
    "Entity.as_model": lambda self, model=None: ...,
    "Retry": lambda after: ...,
    "GiveUp": lambda reason="": ...,
    "testing.ScratchWorkspace.now": lambda self: ...,
    "testing.ScratchWorkspace.advance": lambda self, by: ...,
}
# Beside the fields of a dataclass, which its signature gives.
ATTRIBUTES = {
    "Entity": "version",
    "OntobusError": "message rule path line fix step exit_code",
    "Retry": "after",
    "GiveUp": "reason",
    "testing.ScratchWorkspace": "root",
}
COMMANDS = {
    "adopt": "--import-memory --enforce --undo --yes --dry-run --json",
    "compact": "--before --dry-run --graph -g --json",
    "purge": "--dry-run",
    "diff": """--all --allow-approved --format=sarif
        --fail-on=error --fail-on=warning --fail-on=info --fail-on=never""",
    **dict.fromkeys(["scan", "map", "check", "doctor", "status", "audit"], "--all"),
}
# A subcommand's words follow its name.
MAIL_SOURCES = "ARG --since --me --not-me --timeout"
SCRIPTS = {
    "email-commitments/scripts/read_mail.py": f"{MAIL_SOURCES} --dry-run",
    "email-commitments/scripts/new_mail.py": f"{MAIL_SOURCES} --limit --after-rules",
    "email-commitments/scripts/record_promises.py": "ARG",
    "task-manager/scripts/tasks.py": "list overdue done done:ARG dismiss dismiss:ARG reopen reopen:ARG",
}
# With each spelling that is taken.
FILE_KEYS = {
    ContractModel: "reads writes read_where write_where preconditions postconditions subscribes schema",
    SubscriptionModel: """type events where when at delay handler run start own attempts timeout backoff
        concurrency""",
    policy._PolicyModel: """skills store anonymous no_contract programs identify_scripts pin_code contracts
        observe deny forbid_flows sealed ignore""",
    policy._SealModel: "read write network env log",
    policy._FlowModel: "from to except_via",
    policy._LockModel: "version skills",
    policy._ApprovalModel: "name path property_reads code contract",
    schema.SchemaModel: """description extends free_form violations types entity_types entities relations
        relation_types constraints""",
    schema.TypeModel: """description required optional properties fields attributes enforcement
        forbidden_properties forbidden unique defaults validate constraints""",
    schema.PropertyModel: """description type format items ref target to enum values options choices required
        optional nullable unique default minimum min maximum max min_length minLength min_items minItems
        max_length maxLength max_items maxItems pattern""",
    schema.RelationModel: """description required optional properties fields attributes enforcement from_types
        from to_types to cardinality acyclic implied_by""",
    schema.ConstraintModel: "description type relation rule message enforcement",
}
EVENTS = "created updated deleted restored related unrelated due"
CHECK_RULE_IDS = """invalid-settings unreadable-file invalid-frontmatter invalid-contract repaired-frontmatter
    not-utf8 unknown-key contract-in-body schema-in-body unenforced-schema overruled-schema reserved-name
    invalid-program duplicate-name shadowed-skill unscanned-skills undeclared-use unknown-type
    unknown-property tests-hidden-property writes-hidden-rows wildcard denied-right cut-condition
    unenforced-condition contradictory-conditions unreadable-subscription invalid-filter doubtful-filter
    not-a-time missing-handler incompatible-shape no-writer no-reader lost-writer delivery-cycle
    forbidden-flow unproven-flow unapproved-contract unapproved-code stale-approval unknown-name fragile-name
    invalid-schema"""
DIFF_RULE_IDS = """widened-rights loosened-policy lost-writer newly-broken breaking-schema breaking-property
    unchecked-data changed-code changed-handler changed-condition changed-schema changed-subscription
    narrowed-rights"""
# Other rules, adopt's actions and status's problems have no catalogue, so they are looked for in the source.
OTHER_IDS = {
    "doctor": """compaction-undone conflicted-copy dangling-relation deleted-while-edited diverged-edit
        ontology-py-incompatible opens-log purge-undone stored-secret uncommitted-write unreadable-line
        old-script stray-graph sealing-available sealing-unavailable unsafe-seal unstored-lines
        hosts-disagree index-missing log-left-behind""",
    "hosts": """foreign-ontology-skill host-command-missing host-config-not-json
        host-config-unreadable host-not-installed host-other-workspace host-switched-off host-wiring-stale""",
    "schema": """duplicate-definition invalid-default invalid-pattern unenforced-rule
        unknown-cardinality unknown-enforcement unknown-value-type""",
    "adopt": """changed-since edit-policy edit-schema end-observe export-memory import-graph
        import-log import-memory import-schema link-graph memory-server move-memory name-clash not-imported
        now-refused other-program outgrown-contract replace-script replace-skill restore-file restore-graph
        restore-keys restore-memory schema-broken store-unavailable stray-schema unwire-host widen-draft
        wire-host""",
    "status": "dead-letters paused no-dispatcher",
}
VARIABLES = """ONTOBUS_SKILL ONTOBUS_WORKSPACE ONTOBUS_STORE ONTOBUS_LOCK_TIMEOUT ONTOBUS_SERVER_TIMEOUT
    ONTOBUS_HOST ONTOBUS_ACTOR ONTOBUS_EVENT ONTOBUS_TEST_CLOCK MEMORY_FILE_PATH IMAP_PASSWORD"""


def named(name):
    return reduce(getattr, name.split("."), ontobus)


def public_members(name):
    """What an instance of an exported class offers, but for what every exception has."""
    owner = named(name)
    members = set(dir(owner))
    if inspect.isfunction(owner.__init__):
        steps = dis.get_instructions(owner.__init__)
        members.update(step.argval for step in steps if step.opname == "STORE_ATTR")
    return {member for member in members - set(dir(Exception)) if not member.startswith("_")}


def keys_of(model):
    for name, field in model.model_fields.items():
        yield from getattr(field.validation_alias, "choices", [field.alias or name])


def script_words(parser):
    for action in parser._actions:
        if not isinstance(action, argparse._SubParsersAction):
            yield from action.option_strings or ["ARG"]
            continue
        for name, inner in action.choices.items():
            yield name
            yield from (f"{name}:{word}" for word in script_words(inner) if word not in HELP)


def parser_of(script, monkeypatch):
    """An example script's parser, caught as it is first used."""

    class Caught(Exception):
        pass

    def catch(parser, *words):
        raise Caught(parser)

    file, before = EXAMPLES / script, set(sys.modules)
    with monkeypatch.context() as patch, pytest.raises(Caught) as caught:
        patch.syspath_prepend(file.parent)
        patch.setattr(argparse.ArgumentParser, "parse_args", catch)
        patch.setattr(argparse.ArgumentParser, "parse_known_intermixed_args", catch)
        runpy.run_path(str(file), run_name="__main__")
    for neighbour in file.parent.glob("*.py"):
        if neighbour.stem not in before:
            sys.modules.pop(neighbour.stem, None)
    return caught.value.args[0]


@cache
def quoted_words():
    """Each name that stands alone in quotes in the package or an example's scripts."""
    files = [*PACKAGE.rglob("*.py"), *EXAMPLES.glob("*/scripts/*.py")]
    return {word for file in files for word in re.findall(r'"([\w-]+)"', file.read_text(encoding="utf-8"))}


def test_every_exported_name_stays():
    names = EXPORTS[ontobus].split()
    assert [name for name in names if name not in ontobus.__all__ or not hasattr(ontobus, name)] == []
    assert ontobus.compat.DEFAULT_GRAPH_PATH == "memory/ontology/graph.jsonl"
    assert ontobus.compat.DEFAULT_SCHEMA_PATH == "memory/ontology/schema.yaml"


@pytest.mark.parametrize("name", SIGNATURES)
def test_every_call_still_fits(name):
    assert breaks(SIGNATURES[name], named(name)) == []


@pytest.mark.parametrize("name", ATTRIBUTES)
def test_every_attribute_stays(name):
    assert set(ATTRIBUTES[name].split()) - public_members(name) == set()


def test_a_verdict_is_not_caught_as_one_of_our_errors():
    retry, give_up = ontobus.Retry(after=90), ontobus.GiveUp("gone")
    assert (retry.after, give_up.reason) == (90, "gone")
    assert all(isinstance(one, Exception) for one in (retry, give_up))
    assert not any(isinstance(one, ontobus.OntobusError) for one in (retry, give_up))


def test_listening_stays_asynchronous_too(ws):
    async def heard(events):
        return [event.entity.id async for event in events]

    ws.skill("reader", reads=["Note"])
    with ws.connect() as operator, ws.connect("reader") as reader:
        operator.create("Note", {"content": "Hi"}, id="n1")
        assert asyncio.run(heard(reader.listen(timeout=0))) == ["n1"]


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_keeps_its_flags(command, monkeypatch):
    monkeypatch.setattr(argparse.ArgumentParser, "parse_args", lambda parser, words: parser)
    released = {"--as", "--workspace", *COMMANDS[command].split()}
    assert released - set(words_of(parse([command]))) == set()


@pytest.mark.parametrize("script", SCRIPTS)
def test_every_example_script_keeps_its_flags(script, monkeypatch):
    assert set(SCRIPTS[script].split()) - set(script_words(parser_of(script, monkeypatch))) == set()


@pytest.mark.parametrize("model", FILE_KEYS, ids=lambda model: model.__name__)
def test_every_key_of_a_users_file_stays(model):
    assert set(FILE_KEYS[model].split()) - set(keys_of(model)) == set()


def test_every_kind_of_event_stays():
    assert set(EVENTS.split()) - set(get_args(EventName)) == set()


def test_every_rule_id_stays():
    assert set(CHECK_RULE_IDS.split()) - RULES.keys() == set()
    assert set(DIFF_RULE_IDS.split()) - DIFF_RULES.keys() == set()
    assert set(" ".join(OTHER_IDS.values()).split()) - quoted_words() == set()


def test_every_variable_stays():
    assert set(VARIABLES.split()) - quoted_words() == set()
