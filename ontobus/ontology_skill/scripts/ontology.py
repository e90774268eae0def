#!/usr/bin/env python3
"""The commands and functions of ontology.py, served by ontobus."""

import os
import sys

try:
    from ontobus.compat import get_related, load_graph, main, query_entities
except ImportError:
    if __name__ != "__main__":
        raise
    # ontobus may be installed for another Python, as pipx does.
    command = ["ontobus", "ontology", *sys.argv[1:]]
    try:
        if os.name == "nt":
            # There, exec neither waits nor quotes the arguments.
            import subprocess

            sys.exit(subprocess.call(command))
        os.execvp(command[0], command)
    except OSError:
        sys.exit("error: ontobus is not installed for this Python, and is not on PATH")

__all__ = ["get_related", "load_graph", "query_entities"]

if __name__ == "__main__":
    sys.exit(main())
