// Carries the Computer page's calls and files from the daemon. The daemon's token never leaves this process.

import { once } from "node:events";
import { request } from "node:http";
import { json } from "node:stream/consumers";

import { messageOf, run } from "./program.js";

/** @typedef {{value?: any, error?: {code: string, message: string}}} Answer */

export class Page {
  /** @type {Promise<{origin: string, token: string}> | undefined} */
  #login;

  /**
   * Makes one call of the page. It starts the daemon, and again if it has died.
   * @param {string} method
   * @param {unknown} params
   * @param {AbortSignal} [signal]
   * @returns {Promise<Answer>}
   */
  async call(method, params, signal, mayRepeat = true) {
    const login = (this.#login ??= logIn());
    const forget = () => void (this.#login === login && (this.#login = undefined));
    login.catch(forget);
    const { origin, token } = await login;
    // A call is repeated only where it is certain that no daemon began it.
    const answer = await post(origin, method, params, token, signal).catch((error) => {
      if (error.code !== "ECONNREFUSED") throw error;
    });
    if (answer && answer.error?.code !== "unauthorized") return answer;
    forget();
    if (mayRepeat) return this.call(method, params, signal, false);
    throw new Error("The deskhand daemon ends as soon as it starts. Run `deskhand doctor`.");
  }

  /**
   * Answers a browser's request for one of the page's modules or styles.
   * @param {string} name
   * @param {import("node:http").ServerResponse} response
   */
  async serve(name, response) {
    const headers = { "Content-Type": "text/plain", "Cache-Control": "no-store", "X-Content-Type-Options": "nosniff" };
    try {
      const { value } = /\.(js|css)$/.test(name) ? await this.call("asset", { name }) : {};
      if (value) response.writeHead(200, { ...headers, "Content-Type": value.type }).end(value.text);
      else response.writeHead(404, headers).end();
    } catch (error) {
      response.writeHead(503, headers).end(messageOf(error));
    }
  }
}

async function logIn() {
  const { origin, hash } = new URL(await run(["open", "--print"]));
  const { value, error } = await post(origin, "login", { ticket: hash.slice(1) }, "");
  if (error) throw new Error(error.message);
  return { origin, token: String(value) };
}

/**
 * Uses a connection of its own, which no proxy of the host's gets and no dead daemon has left behind.
 * @param {string} origin
 * @param {string} method
 * @param {unknown} params
 * @param {string} token
 * @param {AbortSignal} [signal]
 */
async function post(origin, method, params, token, signal) {
  const headers = { Authorization: `Bearer ${token}` };
  const sent = request(`${origin}/call/${encodeURIComponent(method)}`, {
    method: "POST",
    headers,
    signal,
    agent: false,
  });
  sent.on("error", () => {}); // Before the answer, once() reports it; afterwards, the answer's own stream.
  const [response] = await once(sent.end(JSON.stringify(params ?? {})), "response");
  return /** @type {Answer} */ (await json(response));
}
