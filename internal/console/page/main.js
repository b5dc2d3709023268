// The page as a document of its own, over HTTP to the daemon that served it.

import { mount } from "./mount.js";

const TOKEN = "deskhand.token";

/**
 * @param {string} method
 * @param {object} params
 * @param {AbortSignal} [signal]
 */
async function post(method, params, signal) {
  const response = await fetch(`call/${method}`, {
    method: "POST",
    headers: { "Content-Type": "application/json", Authorization: `Bearer ${sessionStorage.getItem(TOKEN)}` },
    body: JSON.stringify(params),
    signal,
  });
  return /** @type {import("./types.js").Answer} */ (await response.json());
}

// The address bar and the history are screen text, so the link holds only a
// ticket that works once. The token that it buys stays in this tab's storage: a
// cookie would be sent to every other server on loopback too.
async function redeemTicket() {
  const ticket = location.hash.slice(1);
  if (!ticket) return;
  history.replaceState(null, "", location.pathname);
  const answer = await post("login", { ticket }).catch(() => undefined);
  if (typeof answer?.value === "string") sessionStorage.setItem(TOKEN, answer.value);
}

await redeemTicket();
addEventListener("hashchange", () => redeemTicket().then(() => location.reload()));
mount(/** @type {HTMLElement} */ (document.getElementById("page")), { call: post });
