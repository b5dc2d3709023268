// The little of an MCP client that talking to `deskhand mcp` takes.

import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

import { PATIENCE_MS, locate, options } from "./program.js";

/** A Session is one `deskhand mcp` process. That starts the daemon, and again if it has died. */
export class Session {
  ended = false;
  #child;
  #lastId = 0;
  /** @type {Map<number, {resolve(result: any): void, reject(error: unknown): void}>} */
  #waiting = new Map();

  /** @param {() => void} onToolsChanged */
  constructor(onToolsChanged) {
    this.#child = spawn(locate(), ["mcp", "--tools", "window"], { ...options(), stdio: "pipe" });
    let said = "";
    this.#child.stderr.on("data", (text) => (said = (said + text).slice(-500)));
    this.#child.stdin.on("error", () => {}); // The process has ended, which is reported below.
    this.#child.on("error", (error) => this.#end(error.message));
    this.#child.on("close", (code, signal) => this.#end(said.trim() || signal || `exit status ${code}`));
    createInterface({ input: this.#child.stdout }).on("line", (line) => {
      let message;
      try {
        message = JSON.parse(line);
      } catch {
        return this.#end("it sent something other than MCP");
      }
      if (message?.method === "notifications/tools/list_changed") return onToolsChanged();
      const request = this.#waiting.get(message?.id);
      if (message?.error) request?.reject(new Error(message.error.message));
      else request?.resolve(message.result);
    });
  }

  /** Shakes hands. By this name deskhand knows to keep pictures at a size that DSH does not rescale. */
  async open() {
    const clientInfo = { name: "DeepSeek Harness", version: "1" };
    const params = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo };
    await this.request("initialize", params, AbortSignal.timeout(PATIENCE_MS));
    this.#send({ method: "notifications/initialized" });
  }

  /**
   * Sends a request once, whatever becomes of it.
   * @param {string} method
   * @param {object} params
   * @param {AbortSignal} [signal]
   * @returns {Promise<any>}
   */
  async request(method, params, signal) {
    signal?.throwIfAborted();
    if (this.ended) throw new Error("interrupted: deskhand ended before this call was sent. Try again");
    const id = ++this.#lastId;
    const cancel = () => {
      this.#send({ method: "notifications/cancelled", params: { requestId: id } });
      this.#waiting.get(id)?.reject(signal?.reason);
    };
    signal?.addEventListener("abort", cancel);
    try {
      return await new Promise((resolve, reject) => {
        this.#waiting.set(id, { resolve, reject });
        this.#send({ id, method, params });
      });
    } finally {
      this.#waiting.delete(id);
      signal?.removeEventListener("abort", cancel);
    }
  }

  close() {
    this.#end("the plugin was unloaded");
  }

  /** @param {object} message */
  #send(message) {
    this.#child.stdin.write(JSON.stringify({ jsonrpc: "2.0", ...message }) + "\n");
  }

  /** @param {string} cause */
  #end(cause) {
    this.ended = true;
    this.#child.kill();
    const error = new Error(`interrupted: deskhand ended (${cause}). An action may have had its effect: observe first`);
    for (const request of this.#waiting.values()) request.reject(error);
  }
}
