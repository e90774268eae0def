"""What the tests ask of every host: conversations, in which they play the model turn by turn."""

import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from typing import NamedTuple

from tests.hosts.live.waiting import PATIENCE

DUMMY_KEY = "dummy-key-not-real"


class Ran(NamedTuple):
    """A shell command as the model saw it end. One that the host didn't run has no exit code."""

    code: int | None
    text: str


class Host:
    """A host, set up for one project. Each subclass also gives:

    - `name`, and `skills_folder` within the project
    - `configure()`, which writes the user's own settings, and `copy_mcp_entry(name)`
    - `running()`, a context in which it takes prompts
    - `new_conversation(careful)`, which returns an id
    - `prompt(id, text, skill)`, which returns when the turn is over
    - `wake_command()`, for `watch --notify`
    - the `Call` for each of its tools: `skill_call`, `shell_call`, `background_call`, `read_call`,
      `mcp_call` and `subagent_call`
    """

    def __init__(self, project, model):
        self.project = project
        self.model = model
        self.skills = project.root / self.skills_folder

    def conversation(self, careful=False):
        """A new conversation. In a careful one, the user's rules allow only `ontobus` and `printf`."""
        return Conversation(self, self.new_conversation(careful))

    def main_conversation(self):
        """The one that `wake_command` wakes: in most hosts, the latest."""
        return self.conversation()

    @contextmanager
    def turn(self, skill=None):
        """The only turn of a new conversation."""
        with self.conversation().turn(skill) as turn:
            yield turn

    def follow_slash_command(self, turn, skill):
        """Do what the host asks of the model after `/skill`: nothing, where it loads the skill itself."""


class Conversation:
    def __init__(self, host, id):
        self.host = host
        self.id = id
        self._last_tag = None

    @contextmanager
    def turn(self, skill=None):
        """Prompt the host, as `/skill` if one is given, and play the model until the block ends."""
        exchange = self.host.model.open_exchange()
        self._last_tag = exchange.tag
        with ThreadPoolExecutor() as pool:
            prompted = pool.submit(self.host.prompt, self.id, exchange.prompt, skill)

            def check_host():
                assert not prompted.done(), f"the host ended the turn early: {prompted.result()}"

            exchange.check_host = check_host
            with closing(exchange):
                yield Turn(self.host, exchange)
            prompted.result(PATIENCE)

    def chat(self):
        """A turn in which the model only answers."""
        with self.turn():
            pass

    @contextmanager
    def unprompted_turn(self):
        """Gives a function that waits for the host to start a turn by itself, and returns that turn."""
        with closing(self.host.model.open_exchange(self._last_tag)) as exchange:
            yield lambda: Turn(self.host, exchange)


class Turn:
    """The model, within one turn."""

    def __init__(self, host, exchange):
        self.host = host
        self.exchange = exchange
        self.told = exchange.request().new_text()

    def call(self, call):
        self.exchange.send(call)
        return self.exchange.results()[0]

    def try_to_activate(self, skill):
        return self.call(self.host.skill_call(skill))

    def activate(self, skill):
        result = self.try_to_activate(skill)
        assert not result.is_error, result.text

    def read(self, path):
        return self.call(self.host.read_call(self.host.project.root / path))

    def mcp(self, entry, tool, **arguments):
        return self.call(self.host.mcp_call(entry, tool, arguments))

    def shell(self, command):
        return self.shell_in_parallel(command)[0]

    def shell_in_parallel(self, *commands):
        # OpenCode doesn't tell the model a command's exit code.
        self.exchange.send(*(self.host.shell_call(f'{command}; echo "[exit $?]"') for command in commands))
        return [ran(result.text) for result in self.exchange.results()]

    @contextmanager
    def subagent(self):
        with self.children(self.host.subagent_call) as (child,):
            yield child

    @contextmanager
    def children(self, *starters):
        """Play at once the subagents that these start. Each makes a `Call` from the subagent's prompt."""
        exchanges = [self.host.model.open_exchange() for _ in starters]
        calls = [start(child.prompt) for start, child in zip(starters, exchanges, strict=True)]
        self.exchange.send(*calls)
        try:
            yield [Turn(self.host, exchange) for exchange in exchanges]
        finally:
            for exchange in exchanges:
                exchange.close()
        self.exchange.results()


def ran(text):
    found = re.search(r"\[exit (\d+)\]", text)
    if found is None:
        return Ran(None, text)
    return Ran(int(found[1]), text[: found.start()])
