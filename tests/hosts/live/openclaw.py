"""OpenClaw, as one gateway for all conversations."""

import shutil
import uuid
from contextlib import contextmanager

import json5

from tests.hosts.live.host import DUMMY_KEY, Conversation, Host
from tests.hosts.live.loopback import fetch, free_port, wait_until_ready
from tests.hosts.live.model import Call
from tests.hosts.live.waiting import PATIENCE

TOKEN = "dummy-gateway-token"
SWITCHES = (
    "NO_AUTO_UPDATE",
    "DISABLE_BONJOUR",
    "OFFLINE",
    "NO_RESPAWN",
    "SKIP_CHANNELS",
    "SKIP_GMAIL_WATCHER",
)


class OpenClaw(Host):
    name = "openclaw"
    skills_folder = "skills"

    def __init__(self, project, model):
        super().__init__(project, model)
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.config = project.home / ".openclaw/openclaw.json"

    def configure(self):
        self.project.env |= {f"OPENCLAW_{switch}": "1" for switch in SWITCHES}
        workspace = str(self.project.root)
        provider = {
            "api": "anthropic-messages",
            "baseUrl": self.model.url,
            "apiKey": DUMMY_KEY,
            "models": [{"id": "model", "name": "model", "contextWindow": 200_000, "maxTokens": 4096}],
        }
        config = {
            "update": {"checkOnStart": False},
            "telemetry": {"enabled": False},
            "discovery": {"mdns": {"mode": "off"}},
            "plugins": {"slots": {"memory": "none"}},
            "gateway": {
                "mode": "local",
                "bind": "loopback",
                "port": self.port,
                "auth": {"mode": "token", "token": TOKEN},
                "http": {"endpoints": {"chatCompletions": {"enabled": True}}},
            },
            "models": {
                "mode": "replace",
                "catalogRefresh": {"enabled": False},
                "providers": {"scripted": provider},
            },
            "agents": {
                "defaults": {
                    "workspace": workspace,
                    "model": {"primary": "scripted/model"},
                    "skipBootstrap": True,
                },
                "entries": {
                    "main": {"default": True, "workspace": workspace},
                    "careful": {"workspace": workspace, "tools": {"exec": {"mode": "allowlist"}}},
                },
            },
        }
        self.project.write(self.config, config)

    def copy_mcp_entry(self, name):
        config = json5.loads(self.config.read_text())
        config["mcp"]["servers"][name] = config["mcp"]["servers"]["ontobus"]
        self.project.write(self.config, config)

    @contextmanager
    def running(self):
        with self.project.running("openclaw", "gateway", "run") as gateway:
            wait_until_ready(gateway, f"{self.url}/readyz")
            yield

    def new_conversation(self, careful):
        if not careful:
            return f"agent:main:{uuid.uuid4()}"
        allowlist = [{"pattern": shutil.which(program)} for program in ("ontobus", "printf")]
        approvals = {"version": 1, "agents": {"careful": {"allowlist": allowlist}}}
        self.project.run(
            "openclaw", "approvals", "set", "--file", self.project.write("approvals.json", approvals)
        )
        return f"agent:careful:{uuid.uuid4()}"

    def prompt(self, conversation, text, skill):
        if skill:
            text = f"/{skill} {text}"
        agent = conversation.split(":")[1]
        return fetch(
            f"{self.url}/v1/chat/completions",
            {"model": f"openclaw/{agent}", "messages": [{"role": "user", "content": text}]},
            {"authorization": f"Bearer {TOKEN}", "x-openclaw-session-key": conversation},
        )

    def main_conversation(self):
        return Conversation(self, "agent:main:main")

    def wake_command(self):
        return ["openclaw", "system", "event", "--mode", "now", "--text", "ontobus has new events"]

    def follow_slash_command(self, turn, skill):
        turn.activate(skill)

    def skill_call(self, skill):
        return self.read_call(self.skills / skill / "SKILL.md")

    def shell_call(self, command):
        # By default, a command that takes ten seconds is left running in the background.
        return Call("exec", {"command": command, "yieldMs": PATIENCE * 1000})

    def background_call(self, command):
        return Call("exec", {"command": command, "background": True})

    def read_call(self, path):
        return Call("read", {"path": str(path)})

    def mcp_call(self, entry, tool, arguments):
        return Call("tool_call", {"id": f"{entry}__{tool}", "args": arguments})

    def subagent_call(self, prompt):
        return Call("tool_call", {"id": "sessions_spawn", "args": {"task": prompt}})
