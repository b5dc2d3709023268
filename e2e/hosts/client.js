// Presses the probe's button through the official TypeScript MCP clients.
//
//   node client.js sdk|client COMMAND|URL

import assert from "node:assert/strict";

const [library, server = ""] = process.argv.slice(2);
const [main, stdio, http] = await Promise.all(
  (library === "sdk" ? ["/client/index.js", "/client/stdio.js", "/client/streamableHttp.js"] : ["", "/stdio", ""]).map(
    (path) => import(`@modelcontextprotocol/${library}${path}`),
  ),
);

// The newer library first asks for a later protocol, as it does in DSH 0.2.
const client = new main.Client({ name: "official", version: "1" }, { versionNegotiation: { mode: "auto" } });
const headers = { Authorization: `Bearer ${process.env.DESKHAND_HTTP_TOKEN}` };
await client.connect(
  server.startsWith("http:")
    ? new http.StreamableHTTPClientTransport(new URL(server), { requestInit: { headers } })
    : new stdio.StdioClientTransport({ command: server, args: ["mcp"], env: process.env }),
);
/** @type {(name: string, args: object) => Promise<any>} */
const call = (name, args) => client.callTool({ name, arguments: args });

await client.ping();
assert((await client.listTools()).tools.some((/** @type {{name: string}} */ tool) => tool.name === "click"));
const window_id = Number(/window (\d+) "Official/.exec((await call("list_windows", {})).content[0].text)?.[1]);
const [, picture] = (await call("get_window_state", { window_id })).content;
assert.equal(Buffer.from(picture.data, "base64").subarray(1, 4).toString(), "PNG");
assert(!(await call("click", { window_id, role: "button", name: "Press" })).isError);
assert((await call("click", { window_id, role: "button", name: "Absent" })).isError);
await client.close();
