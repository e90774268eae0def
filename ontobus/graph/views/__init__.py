"""The parts of `StoredView`, each of which answers one kind of question."""
