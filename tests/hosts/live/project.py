"""A user's scratch HOME and workspace, and their own terminal, which is outside any host."""

import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import yaml

from tests.hosts.live.waiting import PATIENCE

EXAMPLES = Path(__file__).parents[3] / "skills_example"
LOG = "memory/ontology/graph.jsonl"


class Project:
    def __init__(self, folder):
        self.folder = folder
        self.home = folder / "home"
        self.root = folder / "workspace"
        self.home.mkdir()
        self.root.mkdir()
        self.installation = folder / "installation"
        self.installation.symlink_to(sys.prefix)
        self.env = {
            "HOME": str(self.home),
            "PATH": os.environ["PATH"],
            "LANG": "C.UTF-8",
            "SHELL": "/bin/bash",
            "DO_NOT_TRACK": "1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "METADATA_SERVER_DETECTION": "none",
        }

    def write(self, path, content):
        """Write text as it is, and anything else as JSON."""
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content if isinstance(content, str) else json.dumps(content, indent=2))
        return file

    def add_examples(self, skills):
        shutil.copytree(EXAMPLES, skills, ignore=shutil.ignore_patterns("tests", "__pycache__"))

    def add_skill(self, folder, contract, **frontmatter):
        frontmatter = {"name": folder.name, "description": "A test skill.", **frontmatter}
        if contract:
            frontmatter["metadata"] = {"ontology": yaml.safe_dump(contract)}
        self.write(
            folder / "SKILL.md", f"---\n{yaml.safe_dump(frontmatter)}---\nThe steps of {folder.name}.\n"
        )

    def init(self, host):
        """The wiring names the installation that wrote it. Ours is a link, which a test can move."""
        self.run(self.installation / "bin/python", "-m", "ontobus", "init", "--host", host)

    def ontology_skill(self):
        """The folder in which `init` put it."""
        (skill,) = self.root.glob("**/ontology/SKILL.md")
        return skill.parent

    @contextmanager
    def installation_moved_away(self):
        moved = self.installation.rename(self.folder / "moved")
        try:
            yield
        finally:
            moved.rename(self.installation)

    def run(self, *command):
        done = subprocess.run(
            command,
            cwd=self.root,
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )
        assert done.returncode == 0, f"{command} exited {done.returncode}:\n{done.stdout}{done.stderr}"
        return done.stdout

    @contextmanager
    def running(self, *command):
        with open(self.output_of(command[0]), "a") as log:
            process = subprocess.Popen(
                command,
                cwd=self.root,
                env=self.env,
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                text=True,
                start_new_session=True,
            )
        with process:
            try:
                yield process
            finally:
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGKILL)

    def output_of(self, program):
        """The file that holds what a program has printed while it was `running`."""
        return self.folder / f"{program}.log"

    def ontobus(self, *args):
        return json.loads(self.run("ontobus", *args))

    def create(self, type, id, **properties):
        self.ontobus("create", "--type", type, "--id", id, "--props", json.dumps(properties))

    def ids(self, type):
        return [entity["id"] for entity in self.ontobus("list", "--type", type)]

    def creator(self, id):
        """The skill that the entity's history names as its creator, and at which level."""
        created = self.ontobus("history", "--id", id)[0]
        return created["by"], created["level"]

    def refusals(self):
        """What `audit` shows as refused, each as (skill, action, type, reason)."""
        refusals = self.ontobus("audit", "--json")["refusals"]
        return [(one["skill"], one["action"], one["type"], one["reason"]) for one in refusals]

    def audit(self, skill):
        """The skill's rights as `audit` shows them, such as {("reads", "Task"): {"status": "used", ...}}."""
        (found,) = [entry for entry in self.ontobus("audit", "--json")["skills"] if entry["name"] == skill]
        return {(right["key"], right["right"]): right for right in found["rights"]}
