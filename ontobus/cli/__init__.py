"""The command line: a thin front end with no rules of its own."""
