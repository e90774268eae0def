import sys

from ontobus.cli.entry import main

sys.exit(main())
