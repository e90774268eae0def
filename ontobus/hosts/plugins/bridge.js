// What the plugins share: asking `ontobus hook`, which holds all the rules.
import { execFile } from "node:child_process";

const PATIENCE_MS = 12_000; // OpenClaw gives up on a hook after 15 s
const NO_ACTOR = { ONTOBUS_ACTOR: "" };

/** The hook's answer, or null if it failed. It never throws, since a throw would block the tool call. */
function callHook(host, workspace, payload, warn) {
  const [program, ...words] = SETTINGS.command;
  return new Promise((resolve) => {
    const fail = (reason) => {
      warn(`ontobus: the hook failed, so graph calls may be refused: ${reason}`);
      resolve(null);
    };
    const done = (error, stdout, stderr) => {
      if (error) return fail(stderr.trim() || error.message);
      if (stderr.trim()) warn(`ontobus: ${stderr.trim()}`);
      try {
        resolve(JSON.parse(stdout || "{}"));
      } catch (badAnswer) {
        fail(badAnswer.message);
      }
    };
    try {
      const input = JSON.stringify(payload);
      const options = { timeout: PATIENCE_MS, killSignal: "SIGKILL" };
      const child = execFile(program, [...words, "hook", host, "--workspace", workspace], options, done);
      child.stdin.on("error", () => {}).end(input);
    } catch (error) {
      fail(error.message);
    }
  });
}

/** Asks about each session's events in the order they came, though the host may run them at once. */
class Bridge {
  #queues = new Map();
  // Sessions in which the hook missed a change of actor. Until their next turn, they have none.
  #lost = new Set();

  constructor(host, warn) {
    this.host = host;
    this.warn = warn;
  }

  /** `effect` is "turn" or "actor" for an event that changes who acts. `after` is a session to wait for. */
  ask(session, workspace, payload, { effect, after } = {}) {
    const earlier = Promise.all([this.#queues.get(session), this.#queues.get(after)]);
    const asked = earlier.then(async () => {
      const answer = await callHook(this.host, workspace, payload, this.warn);
      if (effect && (!answer || this.#lost.has(after))) this.#lost.add(session);
      else if (effect === "turn") this.#lost.delete(session);
      if (this.#queues.get(session) === asked) this.#queues.delete(session);
      return this.#lost.has(session) ? withoutActor(answer) : (answer ?? {});
    });
    this.#queues.set(session, asked);
    return asked;
  }
}

function withoutActor(answer) {
  const stripped = { ...answer, environment: { ...answer?.environment, ...NO_ACTOR } };
  return answer?.arguments ? { ...stripped, arguments: { ontobus_actor: "" } } : stripped;
}
