"""Agents that replay what each real host was recorded sending, through the wiring that `init --host` wrote.

Only ids, names, paths and commands are changed in a recorded payload.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import uuid
from pathlib import Path

from ontobus.support.workspace import Workspace
from tests.helpers import require

HERE = Path(__file__).parent


class Denied(Exception):
    pass


def recorded(host, name, root):
    text = (HERE / "recorded" / f"{host}.json").read_text()
    return json.loads(text.replace('"/workspace', json.dumps(str(root))[:-1]))[name]


def new_id():
    return str(uuid.uuid4())


def run_hook(command, event, variables):
    return subprocess.run(
        ["sh", "-c", command], input=event, env=os.environ | variables, capture_output=True, text=True
    )


class Agent:
    """`prepare` runs a command's hooks, and gives the script and the variables that the host would use."""

    def start(self, command, **options):
        script, variables = self.prepare(command, **options)
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        pipe = subprocess.PIPE
        environment = os.environ | {"PATH": path} | variables
        return subprocess.Popen(
            ["bash", "-c", script],
            cwd=self.root,
            env=environment,
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            text=True,
        )

    def run(self, command, code=0):
        """What the command printed, on both streams."""
        process = self.start(command)
        output = "".join(process.communicate(timeout=120))
        assert process.returncode == code and "Traceback" not in output, output
        return output

    def acts_as(self):
        return self.author_of(self.start(WHO))

    def author_of(self, process):
        """The skill that the log names for the Note which a running WHO makes."""
        out, errors = process.communicate(timeout=120)
        assert process.returncode == 0, errors
        note = json.loads(out)["id"]
        (record,) = [line for line in Workspace(self.root).log.read_text().splitlines() if note in line]
        return json.loads(record)["ontobus"]["skill"]


WHO = """ontobus create --type Note --props '{"content": "x"}'"""


class ClaudeAgent(Agent):
    def __init__(self, root, parent=None):
        self.root = root
        self.settings = json.loads((root / ".claude/settings.json").read_text())
        self.ids = {**parent.ids, "agent_id": new_id()} if parent else {"session_id": new_id()}
        self.environment_file = root.parent / f"{self.ids['session_id']}.sh"
        self.hook("SubagentStart" if parent else "SessionStart")

    def hook(self, name, **changes):
        event = recorded("claude-code", name, self.root) | self.ids | changes
        (group,) = self.settings["hooks"][event["hook_event_name"]]
        if not re.fullmatch(group.get("matcher", ".*"), event.get("tool_name", "")):
            return {}
        variables = self.settings["env"] | {"CLAUDE_ENV_FILE": str(self.environment_file)}
        done = run_hook(group["hooks"][0]["command"], json.dumps(event), variables)
        assert done.returncode != 2 and "Traceback" not in done.stderr, done.stderr
        answer = json.loads(done.stdout or "{}")
        output = answer.get("hookSpecificOutput", {})
        assert output.get("permissionDecision", "deny") == "deny"
        if reason := answer.get("reason") or output.get("permissionDecisionReason"):
            raise Denied(reason)
        return output

    def turn(self, slash=None):
        self.ids["prompt_id"] = new_id()
        notice = self.hook("UserPromptSubmit").get("additionalContext", "")
        if slash:
            self.hook("UserPromptExpansion", command_name=slash)
        return notice

    def hear_of_background_work(self):
        self.ids["prompt_id"] = new_id()
        self.hook("UserPromptSubmit report")

    def activate(self, skill):
        self.hook("PreToolUse Skill", tool_input={"skill": skill})
        self.hook("PostToolUse Skill")

    def prepare(self, command, **options):
        assert self.hook("PreToolUse Bash", tool_input={"command": command, **options}) == {}
        return f"{self.environment_file.read_text()}{command}", self.settings["env"]

    def use_file(self, path, tool="read"):
        self.hook("PreToolUse Read", tool_name=tool.capitalize(), tool_input={"file_path": str(path)})

    def mcp_arguments(self, server, tool, **arguments):
        name, source = f"mcp__{server.replace('.', '_')}__{tool}", {"name": server, "source": "project"}
        output = self.hook("PreToolUse mcp", tool_name=name, tool_input=arguments, mcp_server=source)
        return output.get("updatedInput", arguments)

    def subagent(self):
        self.hook("PreToolUse Agent")
        return ClaudeAgent(self.root, self)


class Plugin:
    """An installed plugin, running in Node."""

    def __init__(self, host, root):
        require(shutil.which("node"), "Node is not installed")
        self.host, self.root = host, root
        if host == "opencode":
            file, config = root / ".opencode/plugins/ontobus.js", root / "opencode.json"
            # Node 20 takes a .js file outside a package for CommonJS.
            file = shutil.copy(file, root.parent / "plugin.mjs")
        else:
            file, config = (
                Path.home() / ".openclaw/ontobus-plugin/index.js",
                Path.home() / ".openclaw/openclaw.json",
            )
        settings = json.dumps({"workspace": str(root), "config": json.loads(config.read_text())})
        command = ["node", HERE / "drive_plugin.mjs", host, file, settings]
        self._node = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def step(self, name, *changes):
        """A hook's name and its recorded arguments, each with changes."""
        arguments = recorded(self.host, name, self.root)
        return [name.split()[0], *(one | more for one, more in zip(arguments, (*changes, {}), strict=False))]

    def at_once(self, *steps):
        print(json.dumps(steps), file=self._node.stdin, flush=True)
        outcomes = json.loads(self._node.stdout.readline())
        for outcome in outcomes:
            if reason := outcome.get("thrown") or outcome["result"].get("blockReason"):
                raise Denied(reason)
        return outcomes

    def call(self, name, *changes):
        return self.at_once(self.step(name, *changes))[0]

    def close(self):
        self._node.communicate(timeout=60)


class OpenCodeAgent(Agent):
    def __init__(self, plugin):
        self.plugin, self.root, self.ids = plugin, plugin.root, {"sessionID": new_id()}

    def turn(self, slash=None):
        if slash:
            self.plugin.call("command.execute.before", self.ids | {"command": slash})
        self.plugin.call("chat.message", self.ids)
        (outcome,) = self.plugin.at_once(["experimental.chat.system.transform", self.ids, {"system": []}])
        return "".join(outcome["args"][1]["system"])

    def hear_of_background_work(self):
        self.plugin.call("chat.message", self.ids, {"parts": [{"type": "text", "synthetic": True}]})

    def tool_step(self, kind, arguments, **call):
        return self.plugin.step(f"tool.execute.before {kind}", self.ids | call, {"args": arguments})

    def activate(self, skill):
        self.plugin.at_once(self.tool_step("skill", {"name": skill}))

    def prepare(self, command, **options):
        call = new_id()
        (outcome,) = self.plugin.at_once(self.tool_step("bash", {"command": command}, callID=call))
        assert outcome["args"][1]["args"] == {"command": command}
        return command, self.variables(call)

    def variables(self, call):
        return self.plugin.call("shell.env", self.ids | {"callID": call})["args"][1]["env"]

    def use_file(self, path, tool="read"):
        self.plugin.at_once(self.tool_step("read", {"filePath": str(path)}, tool=tool))

    def mcp_arguments(self, server, tool, **arguments):
        step = self.tool_step("mcp", arguments, tool=f"{server.replace('.', '_')}_{tool}")
        return self.plugin.at_once(step)[0]["args"][1]["args"]

    def subagent(self):
        child = OpenCodeAgent(self.plugin)
        step = self.plugin.step("event")
        step[1]["event"]["properties"]["info"] |= {
            "id": child.ids["sessionID"],
            "parentID": self.ids["sessionID"],
        }
        self.plugin.at_once(step, self.plugin.step("chat.message", child.ids))
        return child


class OpenClawAgent(Agent):
    def __init__(self, plugin, key=None):
        self.plugin, self.root = plugin, plugin.root
        self.ids = {"sessionKey": key or f"agent:main:{new_id()}", "sessionId": new_id()}

    def turn(self, slash=None):
        self.ids["runId"] = new_id()
        notice = self.plugin.call("before_prompt_build", {}, self.ids)["result"].get("prependContext", "")
        if slash:
            self.activate(slash)
        return notice

    def hear_of_background_work(self):
        self.plugin.call("before_prompt_build", {}, self.ids | {"runId": f"announce:{new_id()}"})

    def activate(self, skill):
        self.use_file(f"skills/{skill}/SKILL.md")

    def prepare(self, command, **options):
        variables = self.plugin.call("resolve_exec_env", {"sessionKey": self.ids["sessionKey"]}, self.ids)[
            "result"
        ]
        assert (
            self.plugin.call("before_tool_call exec", {"params": {"command": command}}, self.ids)["result"]
            == {}
        )
        return command, variables

    def use_file(self, path, tool="read"):
        self.plugin.call("before_tool_call read", {"toolName": tool, "params": {"path": str(path)}}, self.ids)

    def mcp_arguments(self, server, tool, **arguments):
        event = {"toolName": f"{server.replace('.', '-')}__{tool}", "params": arguments}
        return self.plugin.call("before_tool_call mcp", event, self.ids)["result"].get("params", arguments)

    def subagent(self):
        """Its run begins before its start is reported, as it may."""
        child = OpenClawAgent(self.plugin, f"agent:main:subagent:{new_id()}")
        key = {"childSessionKey": child.ids["sessionKey"]}
        self.plugin.at_once(
            self.plugin.step("before_prompt_build", {}, child.ids),
            self.plugin.step("subagent_spawned", key, key | {"requesterSessionKey": self.ids["sessionKey"]}),
        )
        return child


class Host:
    """A workspace wired into one host."""

    def __init__(self, name, ws):
        self.name, self.ws, self.plugin = name, ws, None

    def conversation(self):
        """Its own agent, at the start of the first turn."""
        self.ws.run("scan", code=None)  # Fills the caches, which would take a hook ten times as long.
        if self.name == "claude-code":
            agent = ClaudeAgent(self.ws.root)
        else:
            self.plugin = self.plugin or Plugin(self.name, self.ws.root)
            agent = (OpenCodeAgent if self.name == "opencode" else OpenClawAgent)(self.plugin)
        agent.first_notice = agent.turn()
        return agent

    def add_to_policy(self, lines):
        with open(self.ws.root / "ontobus.yaml", "a") as policy:
            policy.write(f"{lines}\n")
        self.ws.run("scan")

    def close(self):
        if self.plugin:
            self.plugin.close()
