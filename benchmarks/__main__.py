import argparse
import os
import tempfile
from pathlib import Path

from benchmarks import (
    command_line,
    commits,
    compaction,
    delivery,
    history,
    hooks,
    many_consumers,
    memory_server,
    rights,
    scanning,
    stalls,
    streaming,
    waiting,
)
from benchmarks.growth import report

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description="Prints a Markdown table.")
    parser.add_argument("--ontology-py", type=lambda path: Path(path).resolve(), help="the old script's path")
    parser.add_argument("--dir", help="where to work; it must be on a real disk, or a sync costs nothing")
    parts = {
        "cli": lambda scratch: command_line.against_the_script(scratch, args.ontology_py),
        "streaming": streaming.whole_graph,
        "commits": commits.commits,
        "draining": delivery.draining,
        "latency": delivery.latency,
        "concurrency": waiting.slow_handlers,
        "consumers": many_consumers.many_consumers,
        "timers": waiting.timers,
        "rights": rights.finer_rights,
        "growth": report.growth,
        "history": history.by_one_skill,
        "mcp": memory_server.memory_server,
        "first-answer": memory_server.first_answers,
        "observations": memory_server.one_long_list,
        "skills": scanning.many_skills,
        "adopt": scanning.adoption,
        "hooks": hooks.hooks,
        "compaction": compaction.compaction,
        "stalls": stalls.first_uses,
        "million": command_line.at_a_million,
    }
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    args = parser.parse_args()
    for name in [name for name in os.environ if name.startswith("ONTOBUS_")]:
        del os.environ[name]
    print("| Work | ontobus | Against | Ratio | Target |\n|---|---|---|---|---|")
    for name in args.only:
        with tempfile.TemporaryDirectory(prefix="ontobus-bench-", dir=args.dir) as scratch:
            parts[name](Path(scratch).resolve())
