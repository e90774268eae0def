"""The project that each host is tested in: the example skills, a few more, and one `ontobus init --host`."""

from contextlib import contextmanager

from tests.hosts.live.model import Model
from tests.hosts.live.project import Project

CONTRACTS = {
    "scribe": {"reads": ["Note"], "writes": ["Note"]},
    "planner": {"reads": ["Goal"], "writes": ["Goal"]},
    "mail-reader": {"reads": ["Message"], "subscribes": []},
    "poster": {"writes": ["Document"]},
    "librarian": {"reads": ["Project"], "subscribes": [{"type": "Project"}]},
    "old-timer": None,
}
POLICY = "forbid_flows: [{from: Message, to: poster}]\n"

# It names no skill, and takes the same words as the command line.
SCRIPT = """\
import argparse, json, sys
import ontobus

parser = argparse.ArgumentParser()
for name in ("action", "--type", "--id", "--props"):
    parser.add_argument(name)
args = parser.parse_args()
try:
    with ontobus.connect() as graph:
        if args.action == "create":
            print(graph.create(args.type, json.loads(args.props), id=args.id))
        else:
            print([entity.properties for entity in graph.query(args.type)])
except ontobus.OntobusError as error:
    print(error.message)
    sys.exit(error.exit_code)
"""


@contextmanager
def wired(kind, folder):
    """A host of that kind, in a new project, and not yet running."""
    project = Project(folder)
    with Model(log=folder / "model.jsonl") as model:
        host = kind(project, model)
        host.configure()
        add_skills(project, host.skills)
        project.write("ontobus.yaml", POLICY)
        project.write("scripts/graph.py", SCRIPT)
        project.init(host.name)
        host.copy_mcp_entry("graph")
        try:
            yield host
        finally:
            model.shutdown()


def add_skills(project, skills):
    project.add_examples(skills)
    for name, contract in CONTRACTS.items():
        project.add_skill(skills / name, contract)
    project.add_skill(skills / "forked-planner", CONTRACTS["planner"], context="fork")
    project.write(skills / "scribe/scripts/graph.py", SCRIPT)
