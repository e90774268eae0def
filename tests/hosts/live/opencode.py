"""OpenCode, as one server for all conversations."""

from contextlib import contextmanager

import json5

from tests.hosts.live.host import DUMMY_KEY, Host
from tests.hosts.live.loopback import fetch, free_port, wait_until_ready
from tests.hosts.live.model import Call

# The last rule that matches decides.
USERS_RULES = {"*": "deny", "ontobus *": "allow", "printf *": "allow"}


class OpenCode(Host):
    name = "opencode"
    skills_folder = ".opencode/skills"

    def __init__(self, project, model):
        super().__init__(project, model)
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self._agents = {}

    def configure(self):
        for feature in ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS"):
            self.project.env[f"OPENCODE_DISABLE_{feature}"] = "1"
        self.project.write(self.project.home / ".npmrc", "offline=true\nfetch-retries=0\n")
        self._pretend_sdk_is_in(self.project.home / ".config/opencode")
        self._pretend_sdk_is_in(self.project.root / ".opencode")
        provider = {
            "npm": "@ai-sdk/anthropic",
            "options": {"baseURL": f"{self.model.url}/v1", "apiKey": DUMMY_KEY},
            "models": {"model": {"limit": {"context": 200_000, "output": 4096}}},
        }
        config = {
            "model": "scripted/model",
            "small_model": "scripted/model",
            "enabled_providers": ["scripted"],
            "provider": {"scripted": provider},
            "autoupdate": False,
            "share": "disabled",
            "snapshot": False,
            "agent": {"careful": {"mode": "primary", "permission": {"bash": USERS_RULES}}},
        }
        self.project.write("opencode.json", config)

    def copy_mcp_entry(self, name):
        config = json5.loads((self.project.root / "opencode.json").read_text())
        config["mcp"][name] = config["mcp"]["ontobus"]
        self.project.write("opencode.json", config)

    @contextmanager
    def running(self):
        with self.project.running("opencode", "serve", "--print-logs", "--port", str(self.port)) as server:
            wait_until_ready(server, f"{self.url}/global/health")
            yield

    def new_conversation(self, careful):
        conversation = fetch(f"{self.url}/session", {"title": "A test"})["id"]
        self._agents[conversation] = "careful" if careful else "build"
        return conversation

    def prompt(self, conversation, text, skill):
        session = f"{self.url}/session/{conversation}"
        agent = self._agents[conversation]
        if skill:
            return fetch(f"{session}/command", {"agent": agent, "command": skill, "arguments": text})
        return fetch(f"{session}/message", {"agent": agent, "parts": [{"type": "text", "text": text}]})

    def wake_command(self):
        return ["opencode", "run", "--attach", self.url, "--continue"]

    def skill_call(self, skill):
        return Call("skill", {"name": skill})

    def shell_call(self, command):
        return Call("bash", {"command": command, "description": "Run a command"})

    def background_call(self, command):
        return self.shell_call(f"setsid {command} >/dev/null 2>&1 &")

    def read_call(self, path):
        return Call("read", {"filePath": str(path)})

    def mcp_call(self, entry, tool, arguments):
        return Call(f"{entry}_{tool}", arguments)

    def subagent_call(self, prompt):
        return Call("task", {"description": "Help", "subagent_type": "general", "prompt": prompt})

    def _pretend_sdk_is_in(self, folder):
        """OpenCode downloads its plugin SDK into each of its folders, unless the lock there names it."""
        sdk = {"dependencies": {"@opencode-ai/plugin": "*"}}
        self.project.write(folder / "package.json", sdk)
        self.project.write(folder / "package-lock.json", {"packages": {"": sdk}})
        (folder / "node_modules").mkdir()
