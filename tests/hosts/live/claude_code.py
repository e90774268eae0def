"""Claude Code, run once for each turn."""

import json
import uuid
from contextlib import nullcontext

from tests.hosts.live.host import DUMMY_KEY, Host
from tests.hosts.live.model import Call

USERS_RULES = {"allow": ["Bash(ontobus *)", "Bash(printf *)", "Skill"], "deny": ["Bash(touch *)"]}
EVERY_TOOL = "Bash,Read,Agent,mcp__ontobus,mcp__graph"


class ClaudeCode(Host):
    name = "claude-code"
    skills_folder = ".claude/skills"

    def __init__(self, project, model):
        super().__init__(project, model)
        self._careful = set()
        self._begun = set()

    def configure(self):
        self.project.env |= {
            "ANTHROPIC_BASE_URL": self.model.url,
            "ANTHROPIC_API_KEY": DUMMY_KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            "DISABLE_ERROR_REPORTING": "1",
            "DISABLE_TELEMETRY": "1",
        }
        self.project.write(self.project.home / ".claude/settings.json", {"permissions": USERS_RULES})

    def copy_mcp_entry(self, name):
        config = json.loads((self.project.root / ".mcp.json").read_text())
        config["mcpServers"][name] = config["mcpServers"]["ontobus"]
        self.project.write(".mcp.json", config)

    def running(self):
        return nullcontext()

    def new_conversation(self, careful):
        conversation = str(uuid.uuid4())
        if careful:
            self._careful.add(conversation)
        return conversation

    def prompt(self, conversation, text, skill):
        options = ["--resume" if conversation in self._begun else "--session-id", conversation]
        self._begun.add(conversation)
        if conversation not in self._careful:
            options += ["--allowedTools", EVERY_TOOL]
        if skill:
            text = f"/{skill} {text}"
        return self.project.run("claude", "--print", text, "--permission-mode", "default", *options)

    def wake_command(self):
        return ["claude", "--print", "--continue"]

    def skill_call(self, skill, prompt=""):
        return Call("Skill", {"skill": skill, "args": prompt})

    def shell_call(self, command):
        return Call("Bash", {"command": command})

    def background_call(self, command):
        return Call("Bash", {"command": command, "run_in_background": True})

    def read_call(self, path):
        return Call("Read", {"file_path": str(path)})

    def mcp_call(self, entry, tool, arguments):
        return Call(f"mcp__{entry}__{tool}", arguments)

    def subagent_call(self, prompt):
        arguments = {"description": "Help", "subagent_type": "general-purpose", "run_in_background": False}
        return Call("Agent", {**arguments, "prompt": prompt})
