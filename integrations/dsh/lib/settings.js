// Passes the settings that the person wrote into DSH's files to deskhand, which
// checks them and copies into config.toml those that changed.

import { messageOf, run } from "./program.js";

/** @import { Context } from "./types.js" */

/** A schema in the form of DSH's settings service that takes anything and adds no defaults. */
const anything = Object.assign((/** @type {unknown} */ value) => value ?? {}, {
  toJSON: () => ({ uid: 0, refs: { 0: { type: "any", meta: {} } } }),
});

export class Settings {
  /** @type {Map<string, object>} What is not applied yet, or why it cannot be read, by the place that it is written in. */
  #unapplied = new Map();
  /** @type {Promise<void>} */
  #last = Promise.resolve();

  /**
   * @param {Context} ctx
   * @param {object} [config] From the profile's patch file.
   */
  constructor(ctx, config) {
    const profile = ctx.baseUrl ?? "file:///";
    this.#unapplied.set(profile, config ?? {});
    // DSH 0.1 also has settings.yaml, which all profiles share.
    ctx.inject(["settings"], (scope) => {
      const source = new URL("../../settings.yaml", profile).href;
      const take = (/** @type {object} */ values) => {
        this.#unapplied.set(source, values);
        this.apply().catch(() => {}); // Every call tries again, and reports it.
      };
      try {
        const section = scope.settings.register?.("deskhand", anything);
        if (!section) return;
        scope.effect(() => section.watch(() => take(section.get())));
        take(section.get());
      } catch (error) {
        take(new Error(`bad_settings: ${messageOf(error)}. Correct settings.yaml, and start DSH again`));
      }
    });
  }

  /** Resolves once every setting is applied. Until then nothing may be read, since one may be an exclusion. */
  apply() {
    const next = async () => {
      for (const [source, values] of this.#unapplied) {
        if (values instanceof Error) throw values;
        await run(["host", "configure", source, JSON.stringify(values)]);
        if (this.#unapplied.get(source) === values) this.#unapplied.delete(source);
        else return next();
      }
    };
    return (this.#last = this.#last.then(next, next));
  }
}
