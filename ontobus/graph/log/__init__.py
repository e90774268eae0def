"""The file store: graph.jsonl is the truth, and a SQLite index is derived from it."""
