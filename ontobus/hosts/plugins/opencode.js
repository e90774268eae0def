// The OpenCode plugin. It passes events on and applies the answers; a throw denies a tool call.
export const Ontobus = async ({ directory, client }) => {
  process.env.ONTOBUS_HOST = "opencode";
  const warn = (message) => {
    client?.app?.log({ body: { service: "ontobus", level: "warn", message } })?.catch?.(() => {});
  };
  const bridge = new Bridge("opencode", warn);
  const ask = (hook, input, more, options) =>
    bridge.ask(input.sessionID, SETTINGS.workspace, { hook, input, directory, ...more }, options);
  const notices = new Map(); // by session
  const commandTurns = new Map(); // by session: a slash command begins the turn that its message continues
  const environments = new Map(); // by call: the actor is that of the moment when the model made it
  let config = {};

  return {
    config: async (loaded) => {
      config = loaded;
    },
    event: async ({ event: { type, properties } }) => {
      if (type === "session.created" && properties.info?.parentID) {
        const { id: sessionID, parentID } = properties.info;
        await ask(type, { sessionID, parentID }, {}, { effect: "actor", after: parentID });
      } else if (type === "message.part.updated" && properties.part?.state?.status === "error") {
        const { tool, sessionID, callID } = properties.part;
        environments.delete(callID);
        if (tool === "skill") await ask("skill.failed", { sessionID, callID });
      } else if (type === "session.idle") {
        notices.delete(properties.sessionID);
      }
    },
    "command.execute.before": async (input) => {
      const turn = crypto.randomUUID();
      const { deny } = await ask("command.execute.before", input, { turn }, { effect: "turn" });
      if (deny) throw new Error(deny);
      commandTurns.set(input.sessionID, turn);
    },
    "chat.message": async (input, { parts = [] }) => {
      const turn = commandTurns.get(input.sessionID);
      commandTurns.delete(input.sessionID);
      const synthetic = parts.length > 0 && parts.every((part) => part.synthetic);
      const effect = turn || synthetic ? "actor" : "turn";
      const { notice } = await ask("chat.message", input, { turn, synthetic }, { effect });
      notices.set(input.sessionID, notice);
    },
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      if (notices.get(sessionID)) system.push(notices.get(sessionID));
    },
    "tool.execute.before": async (input, output) => {
      const effect = input.tool === "skill" ? "actor" : undefined;
      const answer = await ask("tool.execute.before", input, { output, servers: config.mcp }, { effect });
      if (answer.deny) throw new Error(answer.deny);
      if (answer.arguments) Object.assign(output.args, answer.arguments);
      if (input.tool === "bash") environments.set(input.callID, answer.environment ?? NO_ACTOR);
    },
    "shell.env": async (input, { env }) => {
      let environment = environments.get(input.callID);
      environments.delete(input.callID);
      if (!environment && input.sessionID) ({ environment } = await ask("shell.env", input));
      Object.assign(env, { ONTOBUS_HOST: "opencode" }, environment ?? NO_ACTOR);
    },
  };
};
