// Drives the server named on the command line with the official TypeScript client, which checks
// every result against its tool's schema. Prints what it saw.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ResourceUpdatedNotificationSchema } from "@modelcontextprotocol/sdk/types.js";

const [command, ...args] = process.argv.slice(2);
const uri = "memory://knowledge-graph";
const client = new Client({ name: "test", version: "1" });
const updated = new Promise((resolve) => client.setNotificationHandler(ResourceUpdatedNotificationSchema, resolve));
const call = async (name, values) => (await client.callTool({ name, arguments: values })).structuredContent;

await client.connect(new StdioClientTransport({ command, args }));
const { tools } = await client.listTools();
await client.subscribeResource({ uri });
const entities = Array.from({ length: 100 }, (_, n) => ({ name: `n${n}`, entityType: "thing", observations: [] }));
await Promise.all(entities.map((entity) => call("create_entities", { entities: [entity] })));
await call("create_relations", { relations: [{ from: "n0", to: "n1", relationType: "precedes" }] });
await call("add_observations", { observations: [{ entityName: "n0", contents: ["first"] }] });
await call("delete_entities", { entityNames: ["n99"] });
const seen = {
  tools: tools.length,
  updated: (await updated).params.uri,
  page: await call("read_graph", { limit: 1 }),
  stored: JSON.parse((await client.readResource({ uri })).contents[0].text).entities.length,
};

// A reply of over 10 MiB would end this client's connection.
const large = ["a", "b", "c"].map((name) => ({ name, entityType: "large", observations: ["x ".repeat(1e6)] }));
seen.large = {
  write: Object.keys(await call("create_entities", { entities: large })),
  read: (await client.callTool({ name: "read_graph", arguments: {} })).isError,
  paged: (await call("read_graph", { entityTypes: ["large"], limit: 2 })).nextOffset,
};
console.log(JSON.stringify(seen));
await client.close();
