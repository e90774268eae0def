// Stands in for OpenClaw or OpenCode: loads the installed plugin, and calls its hooks as each input line says.
// A line is a list of [hook, ...arguments], all started at once, as a host starts parallel tool calls.
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const [host, file, settings] = process.argv.slice(2);
const { workspace, config } = JSON.parse(settings);
const plugin = await import(pathToFileURL(file));
let hooks = {};
if (host === "opencode") {
  hooks = await plugin.Ontobus({ directory: workspace });
  await hooks.config(config);
} else {
  const resolveAgentWorkspaceDir = (_config, agentId) => (agentId === "main" ? workspace : "/elsewhere");
  plugin.default.register({
    config,
    pluginConfig: config.plugins.entries.ontobus.config,
    runtime: { agent: { resolveAgentWorkspaceDir } },
    on: (name, handler) => (hooks[name] = handler),
  });
}

async function call([hook, ...args]) {
  try {
    return { result: (await hooks[hook](...args)) ?? {}, args };
  } catch (error) {
    return { thrown: error.message };
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify(await Promise.all(JSON.parse(line).map(call))));
}
