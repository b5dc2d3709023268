/** @import { Calls, State, Transport } from "./types.js" */

/** A Refusal is the daemon's "no", as opposed to a failure to reach it. */
export class Refusal extends Error {
  /** @param {{code: string, message: string}} error */
  constructor({ code, message }) {
    super(message);
    this.code = code;
  }
}

/** A Client makes typed calls over a transport. */
export class Client {
  #transport;

  /** @param {Transport} transport */
  constructor(transport) {
    this.#transport = transport;
  }

  /**
   * @template {keyof Calls} M
   * @param {M} method
   * @param {object} [params]
   * @param {AbortSignal} [signal]
   * @returns {Promise<Calls[M]>}
   */
  async call(method, params = {}, signal) {
    const answer = await this.#transport.call(method, params, signal);
    signal?.throwIfAborted(); // A transport need not be able to cancel.
    if (answer.error) throw new Refusal(answer.error);
    return /** @type {Calls[M]} */ (answer.value);
  }

  /**
   * Reports every state, and every failure to get one, until the signal ends or
   * the daemon turns this page away.
   * @param {(state: State) => void} onState
   * @param {(error: unknown) => void} onError
   * @param {AbortSignal} signal
   */
  async follow(onState, onError, signal) {
    let after = "";
    let failures = 0;
    while (!signal.aborted) {
      try {
        const state = await this.call("state", { after }, signal);
        if (state.revision !== after) onState(state);
        after = state.revision;
        failures = 0;
      } catch (error) {
        if (signal.aborted) return;
        onError(error);
        if (isLockedOut(error)) return;
        after = "";
        await backOff(failures++);
      }
    }
  }
}

/** @param {unknown} error */
export function isLockedOut(error) {
  return error instanceof Refusal && error.code === "unauthorized";
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/** @param {number} failures */
export function backOff(failures) {
  return new Promise((resolve) => setTimeout(resolve, Math.min(250 * 2 ** failures, 10_000)));
}

/** Returns a source of signals in which each new one ends the one before, so that a slow answer never replaces a newer one. */
export function latestOnly() {
  let controller = new AbortController();
  return () => {
    controller.abort();
    controller = new AbortController();
    return controller.signal;
  };
}
