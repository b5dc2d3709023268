// Offers deskhand's tools to DSH's agents, under their own names.

import { PATIENCE_MS, messageOf } from "./program.js";
import { Session } from "./session.js";

/** @import { Settings } from "./settings.js" */
/** @import { Block, Context, Execution, Result } from "./types.js" */

const output = {
  schema: { type: "object", additionalProperties: true },
  /** @type {(args: unknown, result: Result) => object[]} */
  render: (_args, { text, image, note }) => [
    { type: "text", text },
    ...(image ? [{ type: "image", attachment: image }] : []),
    ...(note ? [{ type: "text", text: note }] : []),
  ],
};

export class Tools {
  #ctx;
  #settings;
  /** @type {Session | undefined} */
  #session;
  /** @type {Promise<void>} Settles once the session's tools are offered. */
  #opened = Promise.resolve();
  /** @type {Map<string, () => void>} Withdraws each tool that is offered. */
  #offered = new Map();
  /** The other plugin that holds DSH's computer-use slot. */
  #rival = "";
  #closed = false;

  /**
   * @param {Context} ctx
   * @param {Settings} settings
   */
  constructor(ctx, settings) {
    this.#ctx = ctx;
    this.#settings = settings;
  }

  /** Gives a session in which calls can be made. The tools are offered even if the settings fail, so that a call can say why. */
  async prepare() {
    const unapplied = await this.#settings.apply().catch((error) => error);
    if (this.#closed) throw new Error("interrupted: the plugin was unloaded");
    if (!this.#session || this.#session.ended) {
      const session = new Session(() => void this.#offer(session).catch(() => session.close()));
      this.#session = session;
      this.#opened = session.open().then(() => this.#offer(session));
      this.#opened.catch(() => session.close());
    }
    const session = this.#session;
    await this.#opened;
    if (unapplied) throw unapplied;
    return session;
  }

  /**
   * Takes DSH's slot for the one plugin that may drive the desktop, and returns what gives it back.
   * @param {Context["computerUse"]} slot
   */
  claim(slot) {
    try {
      return slot.register("deskhand");
    } catch (error) {
      this.#rival = slot.providerName ?? messageOf(error);
      return () => void (this.#rival = "");
    }
  }

  close() {
    this.#closed = true;
    this.#session?.close();
  }

  /** @param {Session} session */
  async #offer(session) {
    /** @type {{tools: {name: string, description: string, inputSchema: object}[]}} */
    const { tools } = await session.request("tools/list", {}, AbortSignal.timeout(PATIENCE_MS));
    for (const [name, withdraw] of this.#offered) {
      if (tools.some((tool) => tool.name === name)) continue;
      withdraw();
      this.#offered.delete(name);
    }
    for (const { name, description, inputSchema: parameters } of tools) {
      if (this.#offered.has(name)) continue;
      const execute = (/** @type {unknown} */ args, /** @type {Execution} */ exec) => this.#call(name, args, exec);
      this.#offered.set(name, this.#ctx.tools.register({ name, description, parameters, output, execute }));
    }
  }

  /**
   * @param {string} name
   * @param {unknown} args
   * @param {Execution} exec
   * @returns {Promise<Result>}
   */
  async #call(name, args, exec) {
    if (this.#rival && name === "computer_use") {
      throw new Error(
        `unsupported: ${this.#rival} holds DSH's computer use. Ask the person to remove one of the two plugins`,
      );
    }
    const session = await this.prepare();
    /** @type {{content: Block[], isError?: boolean}} */
    const { content, isError } = await session.request("tools/call", { name, arguments: args ?? {} }, exec.signal);
    const text = content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");
    if (isError) throw new Error(text);
    const picture = content.find((block) => block.type === "image");
    if (!picture) return { text };
    try {
      // DSH ends the whole run if a picture reaches a model that takes none.
      if (!(await this.#takesPictures(exec))) return { text, note: "no picture: this model reads only text" };
      const images = [{ data: Buffer.from(picture.data, "base64"), mediaType: picture.mimeType }];
      const [image] = await this.#ctx.get("attachments").saveImages(images);
      return { text, image: JSON.parse(JSON.stringify(image)) }; // One undefined member would fail the call.
    } catch (error) {
      return { text, note: `no picture: ${messageOf(error)}` };
    }
  }

  /** @param {Execution} exec */
  async #takesPictures({ agent, signal }) {
    const { provider, model } = { ...agent?.options, ...agent?.session.requestHeader()?.config };
    if (!provider || !model) return false;
    const info = await this.#ctx.get("llm").resolveModelInfo(provider, model, signal);
    return info.inputModalities?.includes("image") ?? false;
  }
}
