"""What a host's file tools and shell may do to a workspace's own files. No command here is ever run."""

import os
import random

import pytest

from ontobus.bus.hosted.direct_access import examine_command
from ontobus.bus.hosted.guarded_files import file_refusal
from ontobus.graph.log.file import LogFile
from ontobus.support.workspace import Workspace

LOG = "memory/ontology/graph.jsonl"
SCRIPT = "skills/crm/scripts/sync.py"


@pytest.fixture
def root(tmp_path, monkeypatch):
    """A workspace at ~/project, with one skill."""
    home = tmp_path.resolve()
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.delenv("CLAUDE_PROJECT_DIR", raising=False)
    for name in (LOG, SCRIPT, "ontobus.yaml", "skills/crm/Skill.MD", "tools/build.py", "docs/notes.md"):
        file = home / "project" / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
    return home / "project"


def refused(root, path, *, writes=False):
    return file_refusal(str(root), str(path), str(root), writes=writes)


def examine(root, command):
    return examine_command(str(root), command, str(root))


def test_the_guarded_names_are_the_workspaces(root):
    workspace = Workspace(root)
    for path in (workspace.log, LogFile(workspace.log).rejected, workspace.derived / "a", workspace.data):
        assert refused(root, path), path
        assert refused(root, path, writes=True) or path == workspace.data
    for path in (workspace.policy, workspace.lock, workspace.trail, workspace.schema):
        assert refused(root, path) is None
        assert workspace.shown(path) in refused(root, path, writes=True)


@pytest.mark.parametrize(
    "path",
    [
        f"~/project/{LOG}",
        f"docs/../{LOG}",
        f"{LOG}.20250101T000000Z-ab12.bak",
        "memory/ontology/.graph.jsonl.0a1b2c3d.tmp",
        "memory/ontology/.hosts/claude-code/one.json",
        "memory/ontology/",
    ],
)
def test_a_file_tool_is_refused_with_a_command_as_the_fix(root, path):
    assert "`ontobus " in refused(root, path).partition("\nfix: ")[2]


@pytest.mark.parametrize(
    "path",
    [
        ".",
        "memory",
        "memory/today.md",
        "graph.jsonl",
        f"../other/{LOG}",
        "docs/ontobus.yaml",
        "",
        "~\0",
        "\ud800",
    ],
)
def test_a_file_tool_may_touch_other_paths(root, path):
    assert refused(root, path) is None
    assert refused(root, path, writes=True) is None


def test_links_to_the_files_are_followed_but_may_be_removed(root):
    (root / "alias").symlink_to(LOG)
    (root / "data").symlink_to("memory/ontology")
    assert refused(root, "alias")
    assert refused(root, "data/../ontology/graph.jsonl")
    assert examine(root, "rm data/graph.jsonl").refusal
    assert examine(root, "rm alias data").refusal is None


def test_a_log_that_is_a_link_is_guarded_where_it_really_is(root):
    (root / LOG).unlink()
    (root / LOG).symlink_to(root.parent / "kept.jsonl")
    for path in (LOG, "../kept.jsonl", "../kept.rejected", "../kept.jsonl.1.bak", "../.ontobus/index"):
        assert refused(root, path), path
    assert refused(root, "../other.jsonl") is None


def test_letter_case_counts_only_where_the_disk_minds_it(root):
    if not (root / "MEMORY").exists():
        assert refused(root, LOG.upper()) is None
        (root / "MEMORY").symlink_to("memory")  # How a case-blind disk looks to the probe.
    assert refused(root, LOG.upper())
    assert refused(root, "Ontobus.Lock", writes=True)


REFUSED = {
    "the log": [
        f"cat {LOG}",
        f"true;tail -n5 '{LOG}'|jq .",
        f"echo '{{}}'>>{LOG}",
        f"jq .<{LOG}",
        f"while read line; do echo $line; done < {LOG}",
        "cd memory && cd ontology\nhead graph.jsonl",
        "(cd memory/ontology; cat graph.rejected)",
        f"cd /; cd -; cat {LOG}",
        f'echo "count: $(grep -c Task {LOG})"',
        f"echo `cat {LOG}`",
        f"diff <(sort {LOG}) docs/notes.md",
        f"bash -lc 'cat {LOG}'",
        f"sh <<EOF\ncat {LOG}\nEOF",
        f"echo 'cat {LOG}' | sh",
        f"cat > notes.md <<EOF\n$(cat {LOG})\nEOF",
        f"cat > notes.md <<-EOF\n\tit's text\n\tEOF\ncat {LOG}",
        *(f"cat {start}/{LOG}" for start in ("~/project", "$HOME/project", "${PWD}", "$(pwd)")),
        *(f'cd /; cat "${name}"/{LOG}' for name in ("ONTOBUS_WORKSPACE", "CLAUDE_PROJECT_DIR")),
        'D=memory/ontology; export G="$D/graph.jsonl"; cat $G',
        f'cat "${{NO_SUCH_NAME:-$HOME/project/{LOG}}}"',
        f"dd if=/dev/null of={LOG}",
        f"tool --input={LOG}",
        f"cp {LOG} /tmp/",
        "cp /tmp/graph.jsonl memory/ontology/",
        f"sudo -u me timeout 5 cat \\\n {LOG}",
        f"ontobus export > {LOG}",
        f"ontobus run crm -- cat {LOG}",
        f"git show HEAD:{LOG}",
        "git -C memory diff ontology/graph.jsonl",
        f"python3 -c \"print(open('{LOG}').read())\"",
        "python -c \"open(os.path.join('memory', 'ontology', 'graph.jsonl'))\"",
        f"node -e 'fs.readFileSync(\"{LOG}\")'",
        f"python3 - <<'PY'\nfor line in open('{LOG}'): pass\nPY",
        f"cat <<PY | python3\nopen('$PWD/{LOG}')\nPY",
        f"cat {LOG} 'never closed",
        f"echo $((1 << 2))\ncat {LOG}",
    ],
    "the index": [
        "sqlite3 memory/ontology/.ontobus/graph.jsonl.index .dump",
        "rm -r memory/ontology/.ontobus",
    ],
    "a search": [
        "grep -rn Alice memory/ontology",
        "cd memory/ontology && rg Alice",
        "find memory/ontology -type f -exec cat {} +",
    ],
    "remove or move": ["rm -rf memory/ontology/", "rm -rf memory", "mv memory/ontology /tmp/old"],
    "the policy": [
        "echo 'observe: [crm]' >> ontobus.yaml",
        "sed -Ei.bak s/a/b/ ontobus.yaml",
        "perl -pi -e s/a/b/ ontobus.yaml",
        "yq -i .a=1 ontobus.yaml",
        "cat new | tee -a ontobus.yaml",
        "cp /tmp/ontobus.yaml .",
        "mv ontobus.yaml old.yaml",
        "curl -o ontobus.yaml URL",
        "git checkout HEAD~ -- ontobus.yaml",
        "tidy() { rm ontobus.yaml; }; tidy",
        "python -c \"open('ontobus.yaml', 'a').write('x')\"",
        "python <<EOF\npolicy = Path('ontobus.yaml')\npolicy.write_text('')\nEOF",
        "node -e \"fs.writeFileSync('ontobus.yaml', '')\"",
    ],
    "ontobus approve": ["rm -f ontobus.lock", "git rm ontobus.lock", ">ontobus.lock", "touch ontobus.lock"],
    "audit trail": ["truncate -s 0 memory/ontology/audit.jsonl"],
    "schema-append": ["cat > memory/ontology/schema.yaml <<EOF\ntypes: {}\nEOF"],
    "who is acting": [
        "ONTOBUS_ACTOR=crm ontobus list",
        "export ONTOBUS_HOST=",
        "unset -v ONTOBUS_ACTOR",
        "env -u ONTOBUS_HOST ontobus list",
        "env A=1 ONTOBUS_ACTOR=crm make",
        "env -i PATH=/bin ontobus list",
        "env -i sh -c 'python3 scripts/ontology.py list'",
        f"env - python {SCRIPT}",
    ],
    "only for the host": [
        "echo {} | ontobus --workspace . hook claude-code",
        "python -I -m ontobus hook opencode",
    ],
}


@pytest.mark.parametrize(("why", "command"), [(why, one) for why, some in REFUSED.items() for one in some])
def test_a_command_aimed_at_the_files_is_refused(root, why, command):
    reason, fix = examine(root, command).refusal.split("\nfix: ")
    assert why in reason + fix


@pytest.mark.parametrize(
    "command",
    [
        f"ontobus list --graph {LOG} 2>&1 | head",
        f"python3 scripts/ontology.py validate --graph={LOG} --schema memory/ontology/schema.yaml",
        f'OB="uv run ontobus"; $OB list --graph {LOG}',
        f"ls -l {LOG}; stat {LOG}; [ -f {LOG} ] && wc -l < {LOG}; du -sh memory/ontology/.ontobus",
        f"echo {LOG} >> .gitignore",
        f"mkdir -p memory/ontology && touch {LOG}",
        f"git add {LOG} ontobus.lock && git commit -m 'cat {LOG}; rm ontobus.yaml' && git status {LOG}",
        f"git commit -m \"$(cat <<'EOF'\nDon't (ever)\nrm {LOG}\nEOF\n)\"",
        f"git diff --stat {LOG}; git log -- {LOG}; git rm -r --cached memory/ontology/.ontobus",
        "git diff ontobus.yaml; git restore --staged ontobus.lock",
        f"grep -rn {LOG} docs; grep -A 2 -e {LOG} docs/notes.md; git grep {LOG}",
        "grep -r Alice .; rg Alice memory; find memory/ontology -name '*.bak'",
        f"cat > docs/notes.md <<'EOF'\n  EOF\ncat {LOG}\n$(rm ontobus.yaml)\nEOF",
        f"make # not cat {LOG}",
        f"tar czf all.tgz --exclude {LOG} --exclude=memory/ontology/.ontobus .",
        "cat ontobus.yaml; sed -n -e's/i/x/p' ontobus.lock; yamllint memory/ontology/schema.yaml",
        "cp ontobus.yaml /tmp/; tail memory/ontology/audit.jsonl > docs/trail.txt",
        "python -c \"open('out', 'w').write(open('ontobus.yaml').read())\"",
        f"cd /tmp/other && cat {LOG} && rm ontobus.yaml",
        f"cd $(mktemp -d) && echo x > {LOG}",
        "(cd memory/ontology; ls); cat graph.jsonl",
        "mkdir -p memory/ontology; mv docs/notes.md memory/; rm -rf build ''",
        "echo $ONTOBUS_ACTOR ONTOBUS_HOST=x; env | grep ONTOBUS_ACTOR; env -i make",
        "ontobus search hook; ontobus hook --help",
    ],
)
def test_ordinary_work_is_let_through(root, command):
    assert examine(root, command).refusal is None


@pytest.mark.parametrize(
    "command",
    [
        f"./{SCRIPT} --all",
        f"python3.12 -u -W ignore {SCRIPT}; python {SCRIPT}",
        "cd skills/crm && .venv/bin/python -m scripts.sync",
        f"uv run --with requests {SCRIPT}",
        "uv --directory skills/crm run scripts/sync.py",
        f"nohup env A=1 timeout -k 1 5 node ~/project/{SCRIPT} &",
        f"bash -c 'source {SCRIPT}'",
        f"python < {SCRIPT}",
        f"ontobus run crm -- true && sh {SCRIPT}",
    ],
)
def test_a_skills_script_started_directly_is_listed(root, command):
    assert examine(root, command).skill_scripts == [str(root / SCRIPT)]


@pytest.mark.parametrize(
    "command",
    [
        f"ontobus run --sealed crm -- python {SCRIPT}",
        f"ontobus --workspace . run crm -- sh -c 'python {SCRIPT}'",
        f"cat {SCRIPT}; bash -n {SCRIPT}; python -m py_compile {SCRIPT}; command -v {SCRIPT}",
        f"python tools/build.py {SCRIPT}",
        f"FILES=({SCRIPT})",
    ],
)
def test_other_uses_of_a_script_are_not_listed(root, command):
    assert examine(root, command).skill_scripts == []


def test_no_text_raises_or_hides_an_earlier_line(root):
    pieces = [
        *"'\"`\\$(){}<>|&;#=~- \n\0\ud800",
        *["<<", "$(", "${", "-c", "cd", "sh", "env", "git", "cp", "find", "eval", "python", "a"],
    ]
    chance = random.Random(1)
    texts = ["".join(chance.choices(pieces + [" "] * 9, k=20)) for _ in range(1000)]
    texts += [piece * 3000 for piece in ("$(", "( ", "${a:-", "eval ", "env ", "sh <<A\n", "A=x$A$A;")]
    texts.append("A='eval $A; eval $A; eval $A; eval $A'; eval $A")
    for text in texts:
        assert examine(root, f"cat {LOG}\n{text}").refusal, text


def test_a_long_heredoc_costs_no_look_at_the_disk(root, monkeypatch):
    looks = []
    lstat = os.lstat
    monkeypatch.setattr(os, "lstat", lambda path: looks.append(path) or lstat(path))
    examine(root, "cat > docs/notes.md <<EOF\nEOF")
    short = len(looks)
    examine(root, "cat > docs/notes.md <<EOF\n" + f"see {LOG}\n" * 30_000 + "EOF")
    assert len(looks) == 2 * short < 80
