"""The workspace's policy and its lock: their models, and reading their files."""
