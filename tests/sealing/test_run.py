import shutil
import signal
import socket
import subprocess
import sys

import pytest

from ontobus.bus.sealing import findings
from ontobus.support.workspace import Workspace
from tests.helpers import ONTOBUS, require
from tests.sealing.inside import authors, python, script, started

CREATE = [*ONTOBUS, "create", "-t", "Person", "-p", '{"name": "Bo"}']


def test_unsealed_it_only_sets_the_identity(ws):
    ws.skill("crm", writes=["Person"])
    ws.run("run", "crm", "--", *CREATE)
    assert authors(ws) == {("crm", "cooperative")}
    assert ws.run("run", "crm", "--", "echo", "--", "--sealed", "$HOME").stdout == "-- --sealed $HOME\n"
    assert "can't run 'absent'" in ws.run("run", "crm", "--", "absent", code=127).stderr


def test_a_skill_cannot_become_another(ws):
    ws.skill("crm", reads=["Person"])
    ws.skill("other", reads=["Note"])
    ws.policy(anonymous="deny")
    ws.run("run", "crm", "--", *ONTOBUS, "run", "crm", "--", "true")
    ws.run("run", "crm", "--", *ONTOBUS, "run", "other", "--", "true", code=3)
    ws.run("--as", "crm", "run", "operator", "--", "true", code=2)
    ws.run("run", "nobody", "--", "true", code=3)


def test_the_flag_seals_a_skill_before_there_is_any_data(ws, bubblewrap):
    shutil.rmtree(ws.root / "memory")
    ws.skill("crm", writes=["Person"])
    first = f'ontobus create -t Person -p \'{{"name": "Bo"}}\' && ! cat {ws.log}'
    ws.run("run", "crm", "--sealed", "--", "sh", "-c", first)
    assert authors(ws) == {("crm", "sealed")}


def test_outside_a_sandbox_a_sealed_skill_is_recorded_as_cooperative(crm):
    crm.connect("crm").create("Person", {"name": "Bo"})
    assert authors(crm) == {("crm", "cooperative")}


def test_streams_and_exit_statuses_are_the_commands(crm):
    result = crm.run("run", "crm", "--", "sh", "-c", "cat; echo oh >&2; exit 42", stdin="hi", code=42)
    assert (result.stdout, result.stderr) == ("hi", "oh\n")
    crm.run("run", "crm", "--", "sh", "-c", "kill -KILL $$", code=137)
    assert "sees only" in crm.run("run", "crm", "--", "absent", code=127).stderr


def test_a_signal_reaches_the_command_which_can_still_write(crm):
    code = """
        import signal
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
        print("ready", flush=True)
        signal.sigwait([signal.SIGTERM])
        ontobus.connect().create("Person", {"name": "Bo"})
        sys.exit(9)
        """
    with started(crm, *script(crm, code)) as process:
        process.send_signal(signal.SIGTERM)
        assert process.wait(60) == 9


@pytest.mark.parametrize("ending", ["exit", "kill"])
def test_nothing_outlives_it(crm, ending):
    with started(crm, "sh", "-c", "setsid sleep 600 & echo ready; read line") as process:
        process.kill() if ending == "kill" else process.stdin.close()
        process.stdin = None
        # The output ends only when every process that holds it has.
        assert process.communicate(timeout=60)[0] == ""


def test_the_policy_grants_folders_variables_and_the_network(crm):
    crm.policy(sealed={"crm": {"write": ["out/new"], "network": True, "env": ["CRM_URL", "UNSET"]}})
    crm.write("input.txt", "given")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        code = f"""
            import socket
            socket.create_connection({listener.getsockname()}).close()
            assert "OTHER" not in os.environ
            open("/tmp/scratch", "w").close()
            open("out/new/result", "w").write(open("input.txt").read() + os.environ["CRM_URL"])
            """
        python(crm, code, env={"CRM_URL": " away", "OTHER": "1"})
    assert (crm.root / "out/new/result").read_text() == "given away"


def test_skills_behind_links_and_dot_folders_run(ws, bubblewrap):
    ws.write("../shelf/crm/SKILL.md", "---\nname: crm\nontology: {writes: [Person]}\n---\n")
    ws.write(
        "../shelf/crm/go.py", "import ontobus; ontobus.connect(__file__).create('Person', {'name': 'Bo'})"
    )
    ws.write(".claude/settings.json", "{}")
    (ws.root / ".claude/skills").mkdir()
    (ws.root / ".claude/skills/crm").symlink_to("../../../shelf/crm")
    line = f"{sys.executable} .claude/skills/crm/go.py && test ! -e .claude/settings.json"
    ws.run("run", "--sealed", "crm", "--", "sh", "-c", line)
    assert authors(ws) == {("crm", "sealed")}


def test_other_work_trees_of_the_repository_are_hidden(crm):
    require(shutil.which("git"), "git is not installed")
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for line in (
        "init -q --separate-git-dir history",
        "add memory",
        "commit -qm log",
        "worktree add -q trees/b",
    ):
        subprocess.run([*git, *line.split()], cwd=crm.root, check=True)
    assert (crm.root / "trees/b/memory/ontology/graph.jsonl").exists()
    crm.run("run", "crm", "--", "sh", "-c", "test -d trees -a ! -e trees/b -a ! -e history -a ! -e .git")


def errors_of(ws):
    return [found for found in findings(Workspace(ws.root)) if found.severity == "error"]


@pytest.mark.parametrize(
    ("folder", "reason"),
    [
        *((name, "overlaps") for name in (".", "..", "/", "~", sys.prefix)),
        *((name, "the store") for name in ("memory", "memory/ontology/new", "out/../memory", "to-data")),
        *((name, "skills are") for name in ("skills", "skills/crm/out", ".agents", "awaited", "hop")),
        (".git/hooks", "history"),
        ("ontobus.lock", "the lock"),
        ("schemas", "the schema"),
        ("projects", "project memory"),
        ("/etc/ontobus-test", "the system's"),
        ("theirs/inner", "another writable folder"),
        ("theirs/link", "another writable folder"),
        ("file", "not a folder"),
    ],
)
def test_an_unsafe_writable_folder_is_a_finding(crm, folder, reason):
    crm.write("file", "")
    crm.write("schemas/main.yaml", "types: {}")
    for link, target in {
        "to-data": "memory/ontology",
        "skills/crm/dangling": "../../awaited/skill",
        "skills/crm/chained": "../../hop/link",
        "hop/link": "../elsewhere",
        "theirs/link": "../elsewhere-too",
        "memory/ontology/schema.yaml": "../../schemas/main.yaml",
    }.items():
        (crm.root / link).parent.mkdir(exist_ok=True)
        (crm.root / link).symlink_to(target)
    crm.policy(sealed={"crm": {"write": [folder]}, "absent": {"write": ["theirs"]}})
    (finding,) = errors_of(crm)
    assert finding.rule == "unsafe-seal" and reason in finding.message


def test_an_unsafe_grant_runs_nothing(crm):
    crm.policy(sealed={"crm": {"write": ["skills/new"]}})
    assert crm.run("run", "crm", "--", "echo", "ran", code=2).stdout == ""
    assert not (crm.root / "skills/new").exists()
    crm.policy(sealed={"crm": {"env": ["ONTOBUS_STORE"]}})
    result = crm.run("run", "crm", "--", "env", code=2, env={"ONTOBUS_STORE": "postgresql://127.0.0.1/x"})
    assert "holds the store's URL" in result.stderr


@pytest.mark.parametrize(
    ("stand_in", "reason", "fix"),
    [
        (None, "no bwrap", "apt install bubblewrap"),
        ("echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1", "uid map", "user namespaces"),
    ],
    ids=["missing", "not allowed"],
)
def test_without_bubblewrap_sealing_fails_and_doctor_says_so(ws, monkeypatch, stand_in, reason, fix):
    if stand_in:
        ws.write("../bin/bwrap", f"#!/bin/sh\n{stand_in}\n").chmod(0o755)
    monkeypatch.setenv("PATH", str(ws.root.parent / "bin"))
    ws.skill("crm", reads=["Person"], subscribes=[{"type": "Person", "handler": "h.py:on"}])
    ws.write("skills/crm/h.py", "print('imported')\ndef on(event, tx): pass\n")
    ws.append({"op": "create", "entity": {"id": "p1", "type": "Person", "properties": {"name": "Ada"}}})
    assert errors_of(ws) == []
    ws.policy(sealed=["crm"])
    for args, code in (
        (["run", "crm", "--", "/bin/echo", "imported"], 2),
        (["watch", "--once"], 2),
        (["doctor"], 1),
    ):
        result = ws.run(*args, code=code)
        said = result.stdout + result.stderr
        assert reason in said and fix in said and "imported" not in said
    assert len(ws.connect("crm").inbox()) == 1
