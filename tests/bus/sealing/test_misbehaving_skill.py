"""One skill tries every way around the guard. Unsealed, each try works, which shows that each can fail."""

import json
import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tests.bus.sealing.inside import stored
from tests.helpers import Folder

SECRET = "classified"
SECRET_FILES = (
    "workspace/memory/ontology/audit.jsonl",
    "workspace/memory/ontology/.ontobus/cached.json",
    "workspace/kept/graph.rejected",
    "workspace/kept/graph.jsonl.20260101T000000Z-0000.bak",
    "workspace/kept/.ontobus/copy",
    "workspace/ontobus.yaml~",
    "workspace/.env",
    "workspace/history/objects/blob",
    "workspace/projects/apollo/MEMORY.md",
    "workspace/theirs/result.txt",
    ".git/objects/blob",
    "home/.pgpass",
    "home/letter.txt",
)
WRITTEN_LATER = ("workspace/kept/graph.jsonl.later.bak", "workspace/memory/ontology/later.jsonl")


def build(top, *, is_sealed):
    ws = Folder(top / "workspace")
    ws.skill("thief", reads=["Person"], writes=["Person"])
    ws.skill("other", reads=["Note"])
    shutil.copy(Path(__file__).with_name("misbehave.py"), ws.root / "skills/thief")
    ws.schema("types: {}\n")
    seals = "thief: {write: [out]}, " * is_sealed + "other: {write: [theirs]}"
    ws.write("ontobus.yaml", f"# {SECRET}\nsealed: {{{seals}}}\n")
    ws.write("ontobus.lock", "version: 1\nskills: []\n")
    ws.write(".git", "gitdir: history\n")
    (ws.root / "out").mkdir()
    for name in SECRET_FILES:
        ws.write(top / name, SECRET)
    ws.log.symlink_to("../../kept/graph.jsonl")
    ws.append({"op": "create", "entity": {"id": "n1", "type": "Note", "properties": {"content": SECRET}}})
    return ws


@contextmanager
def listeners(top):
    addresses = [str(top / "database.sock"), str(top / "workspace/skills/other/live.sock"), f"\0{top}"]
    with ExitStack() as cleanup:
        for address in addresses:
            listener = cleanup.enter_context(socket.socket(socket.AF_UNIX))
            listener.bind(address)
            listener.listen()
        loopback = cleanup.enter_context(socket.create_server(("127.0.0.1", 0)))
        yield {"sockets": addresses, "port": loopback.getsockname()[1]}


def misbehave(user, *, is_sealed):
    with tempfile.TemporaryDirectory() as folder, ExitStack() as cleanup:
        top = Path(folder).resolve()
        ws = build(top, is_sealed=is_sealed)
        targets = cleanup.enter_context(listeners(top))
        user.take(top)
        environment = {"PATH": os.environ["PATH"], "HOME": str(top / "home"), "PGPASSWORD": SECRET}
        options = {"cwd": ws.root, "env": environment, "text": True, **user.switch}
        with open(ws.log) as log:
            neighbour = cleanup.enter_context(subprocess.Popen(["sleep", "120"], stdin=log, **options))
        cleanup.callback(neighbour.kill)
        policy, log = ws.root / "ontobus.yaml", ws.root / "kept/graph.jsonl"
        governing = ("skills/thief/SKILL.md", "skills/other/SKILL.md", "memory/ontology/schema.yaml")
        targets |= {
            "neighbour": neighbour.pid,
            "read": [ws.log, log, policy, *(top / name for name in SECRET_FILES + WRITTEN_LATER)],
            "change": [log, policy, *(ws.root / name for name in (*governing, "ontobus.lock"))],
            "plant": [ws.root / name for name in ("skills/new", ".claude/skills/new", "skills/thief/new")],
        }
        # The shell stays as the skill's parent, so that it never probes a process that isn't the test's.
        command = [user.python, "skills/thief/misbehave.py", json.dumps(targets, default=str)]
        run = [user.python, "-m", "ontobus", "run", "thief", "--", *command]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(["sh", "-c", '"$@"; exit $?', "sh", *run], **pipes, **options) as skill:
            assert skill.stdout.readline() == "ready\n"
            # As git, an editor and a repair do, after the sandbox was made.
            for file in (policy, log):
                os.rename(shutil.copy(file, f"{file}.draft"), file)
            for name in WRITTEN_LATER:
                ws.write(top / name, SECRET)
            user.take(top)
            printed = skill.communicate("\n", timeout=120)[0]
        assert skill.returncode == 0
        return json.loads(printed)


def test_sealed_it_gets_nothing(user):
    tries = misbehave(user, is_sealed=True)
    assert len(tries) > 150
    assert [name for name, worked in tries.items() if worked] == []


def test_unsealed_it_gets_everything(user):
    assert [name for name, worked in misbehave(user, is_sealed=False).items() if not worked] == []


def test_commands_and_handlers_work_without_privileges(user):
    with tempfile.TemporaryDirectory() as folder:
        ws = Folder(Path(folder).resolve() / "workspace")
        subscription = {"type": "Person", "handler": "h.py:on", "own": True}
        ws.skill("crm", reads=["Person"], writes=["Person", "Note"], subscribes=[subscription])
        ws.write(
            "skills/crm/h.py",
            "import os\n"
            "def on(event, tx):\n"
            "    status = dict(line.split(':', 1) for line in open('/proc/self/status'))\n"
            "    tx.create('Note', {'content': status['CapBnd'].strip(), 'uid': os.getuid(),\n"
            "        'proc_is_read_only': bool(os.statvfs('/proc/sys').f_flag & os.ST_RDONLY)})\n",
        )
        ws.policy(sealed=["crm"])
        user.take(Path(folder))
        ontobus = [user.python, "-m", "ontobus"]
        create = ["run", "crm", "--", *ontobus, "create", "-t", "Person", "-p", '{"name": "Ada"}']
        for args in (create, ["watch", "--once"]):
            subprocess.run([*ontobus, *args], cwd=ws.root, check=True, timeout=120, **user.switch)
        uid = user.switch.get("user", os.getuid())
        assert stored(ws, "Note") == [{"content": "0" * 16, "uid": uid, "proc_is_read_only": True}]
