"""What 0.2.0 added to commands' JSON and MCP results, and how it talks to a `run:` program.

Add to 0.2.0-keys.yaml and to these lists; never take from them.
"""

import json
import shlex
import shutil
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
import yaml

from ontobus.cli.main import main
from ontobus.mcp.service import Service, Setup
from ontobus.support.workspace import Workspace
from tests.formats.test_0_2_0_files import released  # noqa: F401
from tests.formats.test_json_keys import key_paths
from tests.helpers import require
from tests.running import deliver_once

RELEASED = yaml.safe_load(Path(__file__).with_name("0.2.0-keys.yaml").read_text())
EVENT_KEYS = {"id", "event", "entity", "changed", "relation", "by", "cause", "old", "new", "invalid"}
REPORT_KEYS = {"timestamp", "skill", "id", "event", "type", "entity", "attempt", "outcome"}
PROGRAM = """\
event=$(cat)
echo "[$event, \\"$ONTOBUS_EVENT\\", \\"$ONTOBUS_SKILL\\", \\"$ONTOBUS_WORKSPACE\\"]" >> given.jsonl
case "$event" in
  *'"plan"'*) echo '[{"op": "create", "type": "Reply", "id": "reply"}]' ;;
  *'"later"'*) echo '{"retry_after": 3600}' ;;
  *'"never"'*) echo '{"give_up": "too late"}' ;;
  *'"broken"'*) exit 1 ;;
esac
"""
# The skill, the tool, its arguments, and the keys of its result.
MCP_RESULTS = [
    (None, "read_graph", {"limit": 1}, "more nextOffset"),
    (None, "search_nodes", {"query": "ticket", "limit": 1}, "more nextOffset"),
    (None, "open_nodes", {"names": ["ada", "bob"], "limit": 1}, "more nextOffset"),
    (None, "read_graph", {"entityTypes": ["Tickets"]}, "warnings[]"),
    (None, "query_entities", {"limit": 1}, "more nextOffset"),
    (None, "query_entities", {"type": "Tickets"}, "warnings[]"),
    (None, "get_schema", {"type": "Goal"}, "skills.coach.types.Goal.required[]"),
    ("coach", "get_contract", {}, "contract.read_where.Goal.coach contract.write_where.Ticket"),
    ("tidy", "get_contract", {}, "denied_properties[]"),
    ("directory", "read_inbox", {}, "events[].old.name events[].new.name events[].invalid"),
]


def before_diff(ws):
    require(shutil.which("git"), "needs git")
    who = ["-c", "user.name=Ada", "-c", "user.email=ada@example.com"]
    for words in (["init", "-q"], ["add", "."], [*who, "commit", "-qm", "Start"]):
        subprocess.run(["git", *words], cwd=ws.root, check=True)
    ws.skill("tidy", reads=["Person", "Goal"])


def before_adopt(ws):
    ws.write("skills/sower/SKILL.md", "---\nname: sower\n---\n`ontobus create --type Plant --props '{}'`\n")
    ws.write("skills/sower/old/memory/ontology/graph.jsonl", "")
    ws.write("skills/ontology/scripts/ontology.py", "print('another program')\n")


def before_revert(ws):
    with ws.connect("tidy") as tidy, ws.connect("operator") as operator:
        tidy.update("zoe", {"city": "Wien", "nick": "Z"})
        tidy.relate("zoe", "knows", "ada")
        operator.update("zoe", {"city": "Bern"})


def before_map(ws):
    ws.skill("filer", writes=["files", "tags"])
    (ws.root / "ontobus.lock").unlink()
    ws.policy(deny={"*": ["Person.phone"]}, sealed=["legacy"])


def before_scan(ws):
    lock = ws.root / "ontobus.lock"
    lock.write_text(lock.read_text().replace('"property_reads": true', '"property_reads": false'))


def before_doctor(ws):
    main(["init", "--host", "opencode", "--as", "operator"])


PREPARATIONS = {
    "diff": before_diff,
    "adopt": before_adopt,
    "revert": before_revert,
    "map": before_map,
    "flow": before_map,
    "scan": before_scan,
    "doctor": before_doctor,
}


def printed(ws, command, capsys):
    """The exit code and each key's path."""
    words = shlex.split(command)
    if words[0] in PREPARATIONS:
        PREPARATIONS[words[0]](ws)
    capsys.readouterr()
    code = main(words if "--as" in words else [*words, "--as", "operator"])
    return {f"exit={code}", *key_paths(json.loads(capsys.readouterr().out))}


@pytest.mark.parametrize("command", RELEASED)
def test_every_key_and_exit_code_stays(released, command, capsys, monkeypatch):  # noqa: F811
    monkeypatch.chdir(released.root)
    assert set(RELEASED[command].split()) - printed(released, command, capsys) == set()


def test_adopt_exits_2_with_no_one_to_ask(ws):
    before_adopt(ws)
    ws.run("adopt", code=2)


def test_watch_once_exits_2_for_a_paused_skill(ws):
    ws.skill("lame", reads=["Note"], subscribes=[{"type": "Note", "handler": "gone.py:handle"}])
    with ws.connect() as operator:
        operator.create("Note", {"content": "Hi"})
    ws.run("watch", "--once", code=2)


def test_mcp_results_keep_their_new_keys(released):  # noqa: F811
    released.policy(**yaml.safe_load((released.root / "ontobus.yaml").read_text()) | {"anonymous": "allow"})
    with closing(Service(Setup(Workspace(released.root), None, None, None, False), pytest.fail)) as service:
        for skill, tool, arguments, keys in MCP_RESULTS:
            result = service.call(tool, arguments | {"skill": skill}).data
            assert set(keys.split()) - key_paths(result) == set(), (tool, result)


def test_what_a_program_gets_and_may_print(ws):
    subscription = {"type": "Ask", "run": ["sh", "answer.sh"], "backoff": 3600}
    ws.skill("desk", reads=["Ask"], writes=["Reply"], subscribes=[subscription])
    ws.write("skills/desk/answer.sh", PROGRAM)
    with ws.connect() as operator:
        for entity_id in ("plan", "silent", "later", "never", "broken"):
            operator.create("Ask", id=entity_id)
    reports = {one["entity"]: one for one in deliver_once(ws)}
    assert {
        name: (one["outcome"], one.get("operations"), one.get("error")) for name, one in reports.items()
    } == {
        "plan": ("delivered", 1, None),
        "silent": ("delivered", 0, None),
        "later": ("retrying", None, "Retry"),
        "never": ("dead", None, "GiveUp"),
        "broken": ("retrying", None, "HandlerExited"),
    }
    assert reports["plan"].keys() >= REPORT_KEYS | {"warnings"}
    assert reports["later"].keys() >= REPORT_KEYS | {"message", "due"}
    event, *variables = json.loads((ws.root / "skills/desk/given.jsonl").read_text().splitlines()[0])
    assert event.keys() >= EVENT_KEYS
    assert variables == [event["id"], "desk", str(ws.root)]
