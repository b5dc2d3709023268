// A stand-in for DSH that loads the plugin and holds it to DSH's rules. It reads one
// command a line, and answers each with {value} or {error}.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { createInterface } from "node:readline";

import { apply } from "../../integrations/dsh/index.js";

const { config, slotHolder, cookie } = JSON.parse(process.argv[2] ?? "{}");

/** @type {Map<string, any>} */
const tools = new Map();
/** @type {Map<string, Buffer>} */
const pictures = new Map();
/** @type {(() => unknown)[]} */
const disposers = [];
/** @type {Record<string, any>} */
const registered = {};
/** @type {Map<string, import("node:http").RequestListener>} */
const routes = new Map();

/** @type {any} */
const ctx = {
  baseUrl: "file:///dsh/profiles/web/",
  inject: (/** @type {string[]} */ names, /** @type {Function} */ start) => names.every((n) => n in ctx) && start(ctx),
  effect: (/** @type {Function} */ start) => disposers.push(start()),
  get: (/** @type {string} */ name) => ctx[name],
  tools: {
    register(/** @type {{name: string}} */ tool) {
      assert(!tools.has(tool.name), `${tool.name} is registered twice`);
      tools.set(tool.name, tool);
      return () => tools.delete(tool.name);
    },
  },
  commands: { register: (/** @type {object} */ command) => (registered.command = command) },
  connection: cookie
    ? {
        rpc: { handle: () => assert.fail("this DSH opens no channel for a plugin") },
        requestRejection: (/** @type {any} */ { headers }) => (headers.cookie === cookie ? undefined : 401),
      }
    : { rpc: { handle: (/** @type {string} */ _, /** @type {Function} */ rpc) => (registered.rpc = rpc) } },
  webServer: { register: (/** @type {any} */ { path, handler }) => (routes.set(path, handler), () => {}) },
  computerUse: {
    providerName: slotHolder || undefined,
    register(/** @type {string} */ name) {
      assert(!this.providerName, "the slot is taken");
      this.providerName = name;
      return () => {};
    },
  },
  llm: {
    resolveModelInfo: async (/** @type {string} */ _, /** @type {string} */ model) => ({ inputModalities: [model] }),
  },
  attachments: {
    async saveImages(/** @type {[{data: Buffer}]} */ [{ data }]) {
      const attachmentId = String(pictures.size);
      pictures.set(attachmentId, data);
      return [{ attachmentId, name: undefined }];
    },
  },
};

/** @type {Record<string, (args: any) => unknown>} */
const commands = {
  tools: () => [...tools.keys()].sort().join(" "),
  slot: () => ctx.computerUse.providerName,
  screen: (input) => registered.command.handler({ rawInput: input }),
  rpc: async ({ method, params }) => (await registered.rpc(method, params)).value,
  async call({ name, args, model }) {
    const agent = { options: {}, session: { requestHeader: () => ({ config: { provider: "mock", model } }) } };
    const signal = new AbortController().signal;
    const value = await tools.get(name).execute(args, { agent, signal });
    assert.deepEqual(JSON.parse(JSON.stringify(value)), value, "value is not lossless JSON");
    /** @type {any[]} */
    const blocks = tools.get(name).output.render(args, value);
    return {
      text: blocks.flatMap((block) => block.text ?? []).join("\n"),
      picture: pictures
        .get(blocks.find((block) => block.type === "image")?.attachment.attachmentId)
        ?.toString("base64"),
    };
  },
  async serve(path) {
    const server = createServer(routes.get(path)).listen(0, "127.0.0.1").unref();
    await once(server, "listening");
    return `http://127.0.0.1:${/** @type {any} */ (server.address()).port}${path}`;
  },
};

await apply(ctx, config ?? undefined);
for await (const line of createInterface({ input: process.stdin })) {
  const [name, args] = JSON.parse(line);
  try {
    console.log(JSON.stringify({ value: await commands[name]?.(args) }));
  } catch (error) {
    console.log(JSON.stringify({ error: /** @type {Error} */ (error).message }));
  }
}
for (const dispose of disposers) dispose();
