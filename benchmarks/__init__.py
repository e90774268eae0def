"""ontobus and its peers, measured in turn in one run: `make bench`."""
