import sys

from ontobus.cli.main import main

sys.exit(main())
