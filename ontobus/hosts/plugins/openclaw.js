// The OpenClaw plugin. It passes events on and applies the answers, for agents in a wired workspace.
import { realpathSync } from "node:fs";

// OpenClaw registers a plugin several times over, and all of them serve the same sessions.
const bridge = (globalThis[Symbol.for("ontobus.bridge")] ??= new Bridge("openclaw", console.warn));
const UNWIRED = { ONTOBUS_HOST: "" };

function realPath(path) {
  try {
    return realpathSync(path);
  } catch {
    return path;
  }
}

export default {
  id: "ontobus",
  name: "ontobus",
  register(api) {
    /** The folder in which an agent works, and the wired workspace that holds it, if any. */
    const placeOf = (agentId) => {
      const directory = realPath(api.runtime.agent.resolveAgentWorkspaceDir(api.config, agentId));
      const holding = (api.pluginConfig?.workspaces ?? []).filter((root) => `${directory}/`.startsWith(`${root}/`));
      return { directory, workspace: holding.sort().at(-1) };
    };
    /** Undefined for an agent that is not wired. */
    const ask = (hook, event, context, options) => {
      const { agentId, sessionKey, sessionId, runId, childSessionKey, requesterSessionKey } = context;
      const { directory, workspace } = placeOf(event.agentId ?? agentId);
      if (!workspace) return undefined;
      const ids = { sessionKey, sessionId, runId, requesterSessionKey };
      const payload = { hook, event, context: ids, directory, servers: api.config.mcp?.servers };
      return bridge.ask(childSessionKey ?? sessionKey ?? sessionId, workspace, payload, options);
    };

    api.on("before_prompt_build", async (_event, context) => {
      const continues = context.runId?.startsWith("announce:") || context.sessionKey?.includes(":subagent:");
      const answer = await ask("before_prompt_build", {}, context, { effect: continues ? "actor" : "turn" });
      return answer?.notice ? { prependContext: answer.notice } : undefined;
    });
    api.on("subagent_spawned", async ({ childSessionKey, agentId }, context) => {
      // Not behind the child's own first event, which waits for this one.
      const spawning = { ...context, childSessionKey: `${childSessionKey} starts` };
      await ask("subagent_spawned", { childSessionKey, agentId }, spawning, { after: context.requesterSessionKey });
    });
    api.on("resolve_exec_env", async (event, context) => {
      const answer = await ask("resolve_exec_env", {}, { sessionKey: event.sessionKey, ...context });
      return answer ? { ONTOBUS_HOST: "openclaw", ...(answer.environment ?? NO_ACTOR) } : UNWIRED;
    });
    api.on("before_tool_call", async ({ toolName, toolKind, params }, context) => {
      const startsSkill = toolName === "read" && /skill\.md$/i.test(params?.path ?? params?.file_path ?? "");
      const options = { effect: startsSkill ? "actor" : undefined };
      const answer = await ask("before_tool_call", { toolName, toolKind, params }, context, options);
      if (answer?.deny) return { block: true, blockReason: answer.deny };
      return answer?.arguments ? { params: { ...params, ...answer.arguments } } : undefined;
    });
  },
};
