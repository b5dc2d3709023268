// Opens the channel on which the browser's half calls this one.

import { json } from "node:stream/consumers";

import { messageOf } from "./program.js";

/** @import { Context, RpcHandler } from "./types.js" */

/**
 * Leaves it to DSH to say who may call. From 0.1.5 on, `rpc.handle` throws for every plugin, so where
 * DSH tells whether a request is logged in, a plain route answers in the channel's format.
 * @param {Context} scope
 * @param {string} path
 * @param {RpcHandler} handle
 */
export function openChannel(scope, path, handle) {
  const { connection, webServer } = scope;
  if (!connection.requestRejection) return void connection.rpc.handle(path, handle, { authority: "loopback" });
  scope.effect(() =>
    webServer.register({
      kind: "prefix",
      path,
      async handler(request, response) {
        const status = connection.requestRejection?.(request);
        if (status) return void response.writeHead(status).end();
        // Another site cannot send this type without asking first.
        if (request.headers["content-type"]?.split(";")[0] !== "application/json") {
          return void response.writeHead(415).end();
        }
        const left = new AbortController();
        response.on("close", () => left.abort());
        try {
          const { rpcId, method, payload } = /** @type {any} */ (await json(request));
          const result = await handle(method, payload, left.signal);
          const answer = JSON.stringify({ type: "server-response", rpcId, result });
          response.writeHead(200, { "Content-Type": "application/json" }).end(answer);
        } catch (error) {
          response.writeHead(400, { "Content-Type": "text/plain" }).end(messageOf(error));
        }
      },
    }),
  );
}
