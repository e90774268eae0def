"""How long work tells a front end of its progress."""

from collections.abc import Callable
from contextlib import AbstractContextManager

Done = Callable[[int], None]
Progress = Callable[[str, int], AbstractContextManager[Done]]
"""Given a title and a total, yields a function to call with how much is done."""
