"""Turning results into text. Names come from other people's files, and stay text in every format."""
