"""The pages for a terminal, as a real pseudo-terminal gets them."""

import json
import os
import pty
import re
import subprocess
import sys
import termios
from contextlib import suppress

import pytest

from ontobus.registry.checks.catalogue import RULES
from tests.helpers import ONTOBUS, Folder
from tests.running import commitments, deliver_once, foreign_create, handler_skill

STYLE = re.compile(r"\x1b\[[0-9;]*m")
COLOUR = re.compile(r"\x1b\[(?:\d+;)*3\d[;m]")
SHARED = ["Person", "Organization", "Lead"]
BYSTANDERS = "270 skills show no sign of using the graph, going by files alone."


def on_terminal(ws, *args, columns=80, rows=40, code=0, **env):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (rows, columns))
    ambient = {name: os.environ[name] for name in os.environ.keys() - {"COLUMNS", "LINES", "NO_COLOR"}}
    env = {**ambient, "TERM": "xterm", **env}
    process = subprocess.Popen([*ONTOBUS, *args], cwd=ws.root, stdout=theirs, stderr=subprocess.PIPE, env=env)
    os.close(theirs)
    output = b""
    # Linux ends a pseudo-terminal's output with an error.
    with suppress(OSError):
        while more := os.read(ours, 65536):
            output += more
    os.close(ours)
    errors = process.communicate(timeout=60)[1]
    assert process.returncode == code and b"Traceback" not in errors, errors
    return output.decode().replace("\r\n", "\n")


def lines_of(ws, *args, **options):
    return STYLE.sub("", on_terminal(ws, *args, **options)).splitlines()


@pytest.fixture(scope="module")
def crowd(tmp_path_factory):
    """300 skills, of which 30 have to do with the graph."""
    ws = Folder(tmp_path_factory.mktemp("crowd"))
    for number in range(270):
        ws.write(f"skills/cook-{number}/SKILL.md", f"---\nname: cook-{number}\ndescription: Soup.\n---\n")
    for number in range(7):
        ws.skill(f"crm-{number}", reads=SHARED, writes=SHARED)
    for number in range(2):
        ws.skill(f"review-{number}", reads=[f"Kind{kind}" for kind in range(30)])
    for number in range(19):
        ws.write(f"skills/old-{number}/SKILL.md", f"---\nname: old-{number}\ndescription: Old.\n---\n")
        ws.write(f"skills/old-{number}/run.sh", "python3 scripts/ontology.py query --type Task\n")
    ws.skill("typo", reads=[1])
    handler_skill(ws, "raise KeyError", attempts=1)
    ws.policy(observe=["old-7"])
    commitments(ws, *(f"c{number}" for number in range(50)))
    deliver_once(ws)
    commitments(ws, "late")
    with ws.connect("old-7") as observed:
        observed.create("Person", {"name": "Ada"})
    ws.run("query", "--type", "Credential", "--as", "crm-3", code=3)
    ws.append(foreign_create("n1", "Note"))
    return ws


@pytest.mark.parametrize(
    ("command", "code", "worst", "step"),
    [
        ("check", 1, "invalid-contract  1 error", "skills/typo/SKILL.md:"),
        ("audit", 0, "Use outside a contract  1 in 1 skill", "`ontobus suggest old-7`"),
        ("map", 0, "Written by no skill  31 types", "`ontobus map --type Lead`"),
        ("status", 0, "tasks: 50 dead letters  50 KeyError", "`ontobus retry --skill tasks`"),
        ("scan", 0, "With a contract  10 skills", "skills/typo/SKILL.md:"),
    ],
)
@pytest.mark.parametrize(("columns", "rows"), [(100, 40), (80, 24)])
def test_a_page_fits_a_screen_with_the_worst_first_and_the_next_step_last(
    crowd, command, code, worst, step, columns, rows
):
    lines = lines_of(crowd, command, code=code, columns=columns, rows=rows)
    assert len(lines) < rows and max(map(len, lines)) <= columns
    assert lines[0].startswith(worst)
    *_, note, last = "\n".join(lines).replace("\n      ", " ").splitlines()
    assert "--all" in note and last.startswith("Next: ") and step in last
    count = BYSTANDERS.replace("alone", "and records") if command == "audit" else BYSTANDERS
    assert lines.count(count) == (command != "status") and not any("cook-" in line for line in lines)


def test_all_shows_every_finding_and_each_unknown_type_once(crowd):
    findings = crowd.json("check", "--json", code=1)["findings"]
    shown = "\n".join(lines_of(crowd, "check", "--all", code=1, columns=500))
    assert all(each["message"] in shown for each in findings if each["rule"] != "unknown-type")
    assert all(f"{each['path']}:{each['line']}" in shown for each in findings)
    assert re.findall(r"- (\w+), named by", shown) == ["Lead", *sorted(f"Kind{kind}" for kind in range(30))]
    assert "unknown-type  74 warnings" in shown and f"1 error, {len(findings) - 2} warnings, 1 note" in shown
    assert "--all" not in shown
    assert all(f"  fix  {RULES[each['rule']].fix}" in shown for each in findings)


def test_all_shows_every_dead_letter(crowd):
    shown = on_terminal(crowd, "status", "--all", "--check", code=1)
    letters = crowd.json("status", "--skill", "tasks", "--json")["consumers"][0]["dead_letters"]
    assert len(letters) == 50 and all(letter["id"] in shown for letter in letters)
    assert "check failed" in shown


def test_one_skill_or_type_is_shown_in_detail(crowd):
    assert re.search(
        r"writes Person +used, not declared", "".join(lines_of(crowd, "audit", "--skill", "old-7"))
    )
    holders = lines_of(crowd, "map", "--type", "Commitment")
    assert holders[:2] == ["Who can read Commitment", "  declared  tasks"] and BYSTANDERS in holders
    assert "crm-6" in lines_of(crowd, "map", "--skill", "crm-0")[1]


def test_a_narrow_terminal_breaks_lines_only_between_words(crowd):
    wide, narrow = (lines_of(crowd, "audit", "--all", columns=columns) for columns in (300, 32))
    assert max(map(len, narrow)) <= 32
    assert " ".join(narrow).split() == " ".join(wide).split()


def test_the_plan_of_adopt_is_never_shortened(crowd):
    piped = crowd.run("adopt", "--dry-run").stdout
    shown = "\n".join(lines_of(crowd, "adopt", "--dry-run", columns=34))
    assert len(shown.splitlines()) > 60
    assert re.findall(r"\w", shown) == re.findall(r"\w", piped)


def test_colour_follows_the_environment(ws):
    ws.skill("a", reads=["Goal"])
    assert COLOUR.search(on_terminal(ws, "check"))
    assert not COLOUR.search(on_terminal(ws, "check", NO_COLOR="1"))
    dumb = on_terminal(ws, "check", TERM="dumb", columns=30)
    assert "\x1b" not in dumb and max(map(len, dumb.splitlines())) <= 30


@pytest.mark.parametrize("command", ["audit", "doctor"])
def test_a_name_is_never_markup_an_escape_code_or_a_line_break(ws, command):
    name = "[/b][red]:smile:\x1b[2J\nNext: x\r\u202e\t"
    ws.append(foreign_create("x", name), {"op": "relate", "from": name, "rel": "r", "to": name})
    shown = "\n".join(lines_of(ws, command, columns=300, code=int(command == "doctor")))
    assert r"[/b][red]:smile:\x1b[2J\nNext: x\r\u202e\t" in shown
    assert all(line.isprintable() and not line.startswith("Next: x") for line in shown.split("\n"))


def test_diff_groups_its_changes(ws):
    ws.skill("a", reads=["Task"])
    git = ["git", "-c", "user.name=a", "-c", "user.email=a@example.com"]
    for args in (["init"], ["add", "."], ["commit", "-m", "One"]):
        subprocess.run([*git, *args], cwd=ws.root, check=True, capture_output=True)
    ws.skill("a", reads=["Task", "Note"])
    lines = lines_of(ws, "diff", "--against", "HEAD", code=1, columns=120)
    assert lines[0].startswith("widened-rights  1 error") and lines[-1].endswith("then approve it.")


def test_json_is_the_same_on_a_terminal(crowd):
    assert json.loads(on_terminal(crowd, "map", "--json")) == crowd.json("map", "--json")


def test_a_pipe_gets_plain_whole_text_without_loading_rich(crowd):
    script = """
import sys
from ontobus.cli.main import main
for command in ("check", "audit", "map", "status", "scan", "doctor"):
    main([command])
assert "rich" not in sys.modules
"""
    env = {**os.environ, "FORCE_COLOR": "1"}
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=crowd.root, env=env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "\x1b" not in done.stdout and done.stdout.count("[no-writer]") == 61
