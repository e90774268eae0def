"""The condition language: `grammar` parses a sentence into a `tree`, which evaluates it."""
