"""What one connection offers, apart from the protocol. For one thread at a time."""

from typing import NamedTuple

from ontobus.bus.hosted import ACTOR_ARGUMENT
from ontobus.bus.memory.project import project_file
from ontobus.bus.session.protocol import Session
from ontobus.mcp.callers import Callers
from ontobus.mcp.first_load import FirstLoad
from ontobus.mcp.mirror import Mirror, Warn
from ontobus.mcp.mounted_file import require_writable
from ontobus.mcp.saver import Saver
from ontobus.mcp.tools.arguments import is_blank
from ontobus.mcp.tools.memory import MEMORY_TOOLS, whole_graph
from ontobus.mcp.tools.project import project_tools
from ontobus.mcp.tools.reply_size import fitted, fitted_resource
from ontobus.mcp.tools.tool import Reply, Tool, text
from ontobus.mcp.tools.typed import TYPED_TOOLS
from ontobus.registry.skills.skill import OPERATOR
from ontobus.support.errors import (
    ContractViolation,
    InvalidInput,
    OntobusError,
    StoreUnavailable,
    asks_for_identity,
)
from ontobus.support.jsontext import Json
from ontobus.support.workspace import Workspace

_SKILL = text("The skill that makes this call, to be held to its contract")
_SKILL_IN_HOST = text("Leave out while a skill is active. Otherwise, a skill whose work this call continues")


class Setup(NamedTuple):
    """How a server is started. With a `mirror`, the workspace holds only project memory."""

    workspace: Workspace
    identity: str | None
    mirror: Mirror | None
    project: str | None
    read_only: bool

    def tools(self) -> list[Tool]:
        graph_tools = MEMORY_TOOLS if self.mirror else MEMORY_TOOLS + TYPED_TOOLS
        tools = graph_tools + (project_tools(self.project) if self.project is not None else [])
        return [tool for tool in tools if tool.effect == "reads" or not self.read_only]

    def check(self) -> None:
        if self.project is not None:
            project_file(self.workspace, self.project)
        if self.mirror and self.identity not in (None, OPERATOR):
            raise ContractViolation(
                "a skill's contract needs a workspace, and MEMORY_FILE_PATH has none",
                fix="name one with --workspace, or leave out --as and ONTOBUS_SKILL",
            )


class Service:
    """The tools of one connection, each call run under the right session."""

    def __init__(self, setup: Setup, warn: Warn) -> None:
        setup.check()
        self._warn = warn
        self._mirror = mirror = setup.mirror
        if mirror:
            mirror.make_store()
            self._graph = Callers(mirror.workspace, OPERATOR)
        else:
            self._graph = Callers(setup.workspace, setup.identity)
        self._projects = Callers(setup.workspace, setup.identity) if mirror and setup.project else self._graph
        self._saver = Saver(mirror, warn) if mirror and not setup.read_only else None
        self.tools = {tool.name: self._with_skill(tool) for tool in setup.tools()}
        self._first_load = FirstLoad.if_needed(mirror, warn) if mirror else None
        self._has_news = False

    def start(self) -> None:
        """Load the file, or index the log, before the first call asks. That call reports a failure again."""
        if self._session_on_file():
            return
        try:
            for warning in self._onlooker().warnings():
                self._warn(warning)
            self.has_changed()
        except OntobusError as error:
            self._warn(str(error))
        self._save_soon()

    def tool(self, name: str) -> Tool:
        """Return the tool of this name. Raises InvalidInput if none is offered."""
        if name not in self.tools:
            raise InvalidInput(
                f"this server offers no tool {name[:60]!r}", fix=f"use {', '.join(self.tools)}"
            )
        return self.tools[name]

    def call(self, name: str, arguments: Json) -> Reply:
        tool = self.tool(name)
        arguments = dict(arguments)
        skill, actor = arguments.pop("skill", None), arguments.pop(ACTOR_ARGUMENT, None)
        if is_blank(skill):
            skill = None
        arguments = tool.checked(arguments)
        callers = self._callers(tool)
        mounted = self._mounted_mirror(tool)
        if mounted:
            require_writable(mounted.path)
        try:
            session = callers.session(skill, actor)
            if callers is self._graph:
                on_file = self._session_on_file() if tool.effect == "reads" else None
                session = on_file or self._up_to_date(session)
            answer = tool.run(session, arguments)
        except OntobusError as error:
            # A model can't start the server again with another option.
            if not callers.is_fixed and asks_for_identity(error):
                error.fix = f"{error.fix}; a call names its skill with the argument skill"
            raise
        if mounted:
            self._save_now(mounted, session)
        elif tool.effect != "reads":
            self._save_soon()
        return fitted(tool, answer)

    def graph_text(self) -> str:
        if self._graph.is_hosted:
            raise ContractViolation(
                "a request for a resource doesn't say which skill is acting", fix="call the tool read_graph"
            )
        return fitted_resource(whole_graph(self._session_on_file() or self._onlooker()))

    def has_changed(self) -> bool:
        """Whether the graph has changed since this was last asked, or since the start."""
        if self._session_on_file():
            return False
        has_changed = self._onlooker().memory_changed() or self._has_news
        self._has_news = False
        return has_changed

    def close(self) -> None:
        if self._first_load:
            self._first_load.finish()
        self._graph.close()
        self._projects.close()
        if self._saver:
            self._saver.close()

    def _session_on_file(self) -> Session | None:
        return self._first_load.session() if self._first_load else None

    def _onlooker(self) -> Session:
        return self._up_to_date(self._graph.onlooker())

    def _up_to_date(self, session: Session) -> Session:
        """Return the session, once the store holds all that the memory file does."""
        first_load, self._first_load = self._first_load, None
        if first_load:
            first_load.finish()
        if self._mirror and self._mirror.merge(session):
            self._save_soon()
        if first_load:
            session.memory_changed()  # The load itself is no news.
            self._has_news = first_load.has_news()
        return session

    def _callers(self, tool: Tool) -> Callers:
        return self._projects if tool.name.startswith("project_") else self._graph

    def _with_skill(self, tool: Tool) -> Tool:
        callers = self._callers(tool)
        if callers.is_fixed:
            return tool
        properties = tool.arguments["properties"] | {"skill": _SKILL_IN_HOST if callers.is_hosted else _SKILL}
        return tool._replace(arguments=tool.arguments | {"properties": properties})

    def _mounted_mirror(self, tool: Tool) -> Mirror | None:
        """Return the mirror if this tool writes to a file that may outlive its store."""
        writes_graph = tool.effect != "reads" and self._callers(tool) is self._graph
        return self._mirror if writes_graph and self._mirror and self._mirror.is_mounted else None

    def _save_now(self, mirror: Mirror, session: Session) -> None:
        try:
            mirror.save(session)
        except OntobusError as error:
            self._save_soon()
            raise StoreUnavailable(
                f"the write is not in the file, and may be lost when this server ends: {error.message}",
                fix=f"{error.fix or 'mend that'}; then repeat the call",
            ) from None

    def _save_soon(self) -> None:
        if self._saver and not self._first_load:
            self._saver.soon()
