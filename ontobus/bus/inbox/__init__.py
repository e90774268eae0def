"""Which events wait for a skill, and the records that say what became of each."""
