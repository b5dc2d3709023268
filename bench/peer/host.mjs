// Offers cua-driver over MCP on stdio, so that one client times both drivers. The
// driver runs in this process, which spares it the daemon that its own server calls.
import process from "node:process";
import { createInterface } from "node:readline";

import { CuaDriver } from "@trycua/cua-driver";

const driver = CuaDriver.create(undefined);
const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);

const methods = {
  initialize: ({ protocolVersion }) => ({ protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "cua-driver", version: "0" } }),
  ping: () => ({}),
  "tools/list": async () => ({
    tools: JSON.parse(await driver.listToolsJson()).tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema })),
  }),
  "tools/call": async ({ name, arguments: args }) => {
    const result = await driver.callTool(name, JSON.stringify(args ?? {})).catch((error) => ({ text: String(error), isError: true }));
    const { text, isError, images = [], structuredJson } = result;
    const pictures = images.map(({ dataBase64, mimeType }) => ({ type: "image", data: dataBase64, mimeType }));
    return { content: [{ type: "text", text }, ...pictures], isError, structuredContent: JSON.parse(structuredJson ?? "null") ?? undefined };
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  send(Object.hasOwn(methods, method) ? { id, result: await methods[method](params) } : { id, error: { code: -32601, message: "no such method" } });
}
process.exit(0);
