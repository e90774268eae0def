"""The tables derived from the log, and the questions that they answer. Both stores share them."""
