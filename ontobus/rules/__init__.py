"""The condition language: parse and evaluate. Imports nothing of ours."""
