"""The dependency map between skills, and the questions that it answers."""
