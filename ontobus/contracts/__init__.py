"""What a contract is: its model, and reading it from a SKILL.md. Knows no store."""
