"""The one door: every write to the graph is checked and appended here."""
