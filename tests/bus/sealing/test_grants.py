import os
import shutil
import socket
import subprocess
import sys

import pytest

from ontobus.bus.sealing.sandbox import confinement
from ontobus.registry.access import resolve
from ontobus.support.errors import InvalidInput
from ontobus.support.workspace import Workspace
from tests.bus.sealing.inside import cli, output, python
from tests.helpers import require


def test_the_policy_grants_folders_variables_and_the_network(crm, monkeypatch):
    crm.policy(sealed={"crm": {"write": ["out/new"], "network": True, "env": ["CRM_URL", "UNSET"]}})
    crm.write("input.txt", "given")
    monkeypatch.setenv("CRM_URL", " away")
    monkeypatch.setenv("OTHER", "1")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        code = f"""
            import socket
            socket.create_connection({listener.getsockname()}).close()
            assert "OTHER" not in os.environ
            open("/tmp/scratch", "w").close()
            open("out/new/result", "w").write(open("input.txt").read() + os.environ["CRM_URL"])
            """
        python(crm, code)
    assert (crm.root / "out/new/result").read_text() == "given away"


def test_what_is_granted_for_reading_can_only_be_read(crm, monkeypatch):
    monkeypatch.setenv("HOME", str(crm.root.parent / "home"))
    for name in ("Maildir/cur/1", "Maildir/.Sent/2", "disk/old.mbox", ".mailrc", "letter", "disk/letter"):
        crm.write(f"../home/{name}", "x")
    (crm.root / "../home/mbox").symlink_to("disk/old.mbox")
    (crm.root / "../home/Maildir/log").symlink_to(crm.log)
    seal = {"read": ["~/Maildir/", "~/mbox", "~/.mailrc", "theirs"], "env": ["HOME"]}
    crm.policy(sealed={"crm": seal, "other": {"write": ["theirs"]}})
    shell = """
        cat ~/Maildir/cur/1 ~/Maildir/.Sent/2 ~/mbox ~/.mailrc; ls -d theirs
        cat ~/letter ~/disk/letter ~/Maildir/log
        for path in ~/Maildir/cur/1 ~/Maildir/new ~/mbox theirs/new; do touch $path && echo $path; done; true
        """
    assert output(crm, "sh", "-c", shell) == "xxxxtheirs\n"


def test_a_skills_own_file_grants_nothing(crm, monkeypatch):
    program = crm.write("../bin/backup", "#!/bin/sh\n# classified\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(program.parent), prepend=os.pathsep)
    crm.skill("crm", reads=["Person"], subscribes=[{"type": "Person", "run": ["backup"]}])
    output(crm, "test", "!", "-e", str(program))
    output(crm, "backup")
    crm.policy(sealed={"crm": {"read": [str(program)]}})
    assert "classified" in output(crm, "cat", str(program))


def refusal(ws, **seal):
    ws.policy(sealed={"crm": seal, "absent": {"write": ["theirs"]}})
    workspace = Workspace(ws.root)
    with pytest.raises(InvalidInput) as raised:
        confinement(workspace, resolve(workspace, "crm"))
    return raised.value.message


@pytest.fixture
def tangled(ws):
    ws.skill("crm", reads=["Person"])
    ws.write("file", "")
    ws.write("schemas/main.yaml", "types: {}")
    os.mkfifo(ws.root / "pipe")
    for link, target in {
        "to-data": "memory/ontology",
        "skills/crm/dangling": "../../awaited/skill",
        "skills/crm/chained": "../../hop/link",
        "hop/link": "../elsewhere",
        "theirs/link": "../elsewhere-too",
        "memory/ontology/schema.yaml": "../../schemas/main.yaml",
    }.items():
        (ws.root / link).parent.mkdir(exist_ok=True)
        (ws.root / link).symlink_to(target)
    return ws


UNSAFE = {
    **dict.fromkeys((".", "..", "/", "~"), "overlaps"),
    **dict.fromkeys(("memory", "memory/ontology/new", "out/../memory", "to-data"), "the store"),
    **dict.fromkeys(("projects", "projects/apollo"), "project memory"),
    **dict.fromkeys(("theirs/inner", "theirs/link"), "another writable folder"),
    ".git/hooks": "history",
    "ontobus.yaml": "the policy",
    "~/.pgpass": "a database login",
    "/proc/self": "the system's",
}
UNSAFE_TO_READ = {"misspelt": "does not exist", "pipe": "neither a file nor a folder"}
UNSAFE_TO_WRITE = {
    **dict.fromkeys(("skills", "skills/crm/out", ".agents", "awaited", "hop"), "skills are"),
    sys.prefix: "overlaps",
    "ontobus.lock": "the lock",
    "schemas": "the schema",
    "/etc/ontobus-test": "the system's",
    "file": "not a folder",
}


@pytest.mark.parametrize(("grant", "unsafe"), [("read", UNSAFE_TO_READ), ("write", UNSAFE_TO_WRITE)])
def test_an_unsafe_path_is_refused(tangled, grant, unsafe):
    for path, reason in {**UNSAFE, **unsafe}.items():
        assert reason in refusal(tangled, **{grant: [path]}), path


@pytest.mark.parametrize("value", ["postgresql://u:p@127.0.0.1/x", "db=postgresql://u:p@127.0.0.1/x?a=b"])
def test_a_variable_that_holds_the_stores_login_is_refused(tangled, monkeypatch, value):
    monkeypatch.setenv("ONTOBUS_STORE", "postgresql://u:p@127.0.0.1/x?workspace=w\n")
    monkeypatch.setenv("DATABASE_URL", value)
    assert "DATABASE_URL holds the store's URL" in refusal(tangled, env=["DATABASE_URL"])


def test_an_unsafe_grant_runs_nothing_and_doctor_says_so(crm):
    crm.policy(sealed={"crm": {"write": ["skills/new"]}})
    assert "unsafe-seal" in cli(crm, "doctor", code=1)
    assert crm.run("run", "crm", "--", "echo", "ran", code=2).stdout == ""
    assert not (crm.root / "skills/new").exists()


def test_diff_tells_of_a_new_path_to_read(crm):
    require(shutil.which("git"), "git is not installed")
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for line in ("init -q", "add skills ontobus.yaml", "commit -qm start"):
        subprocess.run([*git, *line.split()], cwd=crm.root, check=True)
    crm.policy(sealed={"crm": {"read": ["~/Maildir"]}})
    assert "crm is less tightly sealed" in cli(crm, "diff", "--against", "HEAD", code=1)
