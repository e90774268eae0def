"""The operator's work on a whole store: import, purge, repair, revert and compaction."""
