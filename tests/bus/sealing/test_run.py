import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

from ontobus.bus.sealing.readiness import check_readiness
from ontobus.support.workspace import Workspace
from tests.bus.sealing.inside import authors, cli, output, script
from tests.helpers import ONTOBUS, require

CREATE = [*ONTOBUS, "create", "-t", "Person", "-p", '{"name": "Bo"}']


@contextmanager
def running(ws, *args):
    """An ontobus command, once what it started has printed `ready`."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen([*ONTOBUS, *args], cwd=ws.root, **pipes) as process:
        try:
            assert "ready\n" in iter(process.stdout.readline, "")
            yield process
        finally:
            process.kill()


def test_unsealed_it_only_sets_the_identity(ws):
    ws.skill("crm", writes=["Person"])
    ws.run("run", "crm", "--", *CREATE)
    assert authors(ws) == {("crm", "cooperative")}
    assert ws.run("run", "crm", "--", "echo", "--", "--sealed", "$HOME").stdout == "-- --sealed $HOME\n"
    assert "can't run 'absent'" in ws.run("run", "crm", "--", "absent", code=127).stderr


def test_a_seal_that_means_no_skill_is_warned_of(ws):
    ws.skill("crm", reads=["Person"])
    ws.skill("other", reads=["Person"])
    ws.policy(sealed=["other", "cmr"])
    (warning,) = ws.run("run", "crm", "--", "true").stderr.splitlines()
    assert "crm runs unsealed" in warning and "no skill is named cmr" in warning
    assert "no skill is named cmr" in ws.run("watch", "--once").stderr
    assert check_readiness(Workspace(ws.root))[-1].rule == "unknown-name"
    ws.policy(sealed=["other"])
    assert ws.run("run", "crm", "--", "true").stderr == ""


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


@pytest.mark.parametrize("start", ["pass", "os.setsid()"], ids=["plain", "in a group of its own"])
def test_a_signal_reaches_the_command_which_can_still_write(crm, start):
    code = f"""
        import signal
        {start}
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
        print("ready", flush=True)
        signal.sigwait([signal.SIGTERM])
        ontobus.connect().create("Person", dict(name="Bo"))
        sys.exit(9)
        """
    with running(crm, "run", "crm", "--", *script(crm, code)) as process:
        process.send_signal(signal.SIGTERM)
        assert process.wait(60) == 9


@pytest.mark.parametrize("ending", ["exit", "kill", "kill watch"])
def test_nothing_outlives_it(crm, ending):
    command = ["sh", "-c", "setsid sleep 600 & echo ready >&2; read line"]
    args = ["run", "crm", "--", *command]
    if ending == "kill watch":
        crm.skill("crm", reads=["Person"], subscribes=[{"type": "Person", "run": command}])
        args = ["watch"]
    with running(crm, *args) as process:
        process.stdin.close() if ending == "exit" else process.kill()
        process.stdin = None
        # The output ends only when every process that holds it has.
        assert process.communicate(timeout=60)[0] == ""


def test_skills_behind_links_and_dot_folders_run(ws, bubblewrap):
    ws.write("../shelf/crm/SKILL.md", "---\nname: crm\nontology: {writes: [Person]}\n---\n")
    ws.write(
        "../shelf/crm/go.py", "import ontobus; ontobus.connect(__file__).create('Person', {'name': 'Bo'})"
    )
    ws.write(".claude/settings.json", "{}")
    (ws.root / ".claude/skills").mkdir()
    (ws.root / ".claude/skills/crm").symlink_to("../../../shelf/crm")
    line = f"{sys.executable} .claude/skills/crm/go.py && test ! -e .claude/settings.json"
    output(ws, "sh", "-c", line)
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
    output(crm, "sh", "-c", "test -d trees -a ! -e trees/b -a ! -e history -a ! -e .git")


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
    assert [found.severity for found in check_readiness(Workspace(ws.root))] == ["info"]
    ws.policy(sealed=["crm"])
    assert all(word in cli(ws, "doctor", code=1) for word in (reason, fix))
    for args in (["run", "crm", "--", "/bin/echo", "imported"], ["watch", "--once"]):
        result = ws.run(*args, code=2)
        said = result.stdout + result.stderr
        assert reason in said and fix in said and "imported" not in said
    assert len(ws.connect("crm").inbox()) == 1
