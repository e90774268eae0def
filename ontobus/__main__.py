"""Runs the command line as `python -m ontobus`."""

import sys

from ontobus.cli.entry import main

sys.exit(main())
