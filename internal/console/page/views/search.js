import { latestOnly, messageOf } from "../client.js";
import { card, dotted, foreign, h, listOf, setText } from "../dom.js";
import { icon } from "../icons.js";
import { highlighted } from "./entry.js";

/** @import { Hit, Page } from "../types.js" */

/**
 * Searches as the person types.
 * @param {Page} page
 * @param {import("./memory.js").Archive} archive
 */
export function searchCard({ client, words }, archive) {
  const label = words.say("search");
  const input = h("input", {
    type: "search",
    name: "query",
    "aria-label": label,
    placeholder: words.say("search.hint"),
    autocomplete: "off",
    spellcheck: "false",
    input: (event) => /** @type {InputEvent} */ (event).isComposing || load(),
    compositionend: load,
  });
  const count = h("span", { class: "small", role: "status" });
  const list = h("ol", { class: "hits" });
  const show = listOf(list, (/** @type {Hit} */ { entry, start, app, title, url, excerpt, similar = 0, folded }) => {
    const facts = dotted(
      words.date(start),
      foreign(app),
      similar > 0 && words.say("search.similar", { n: similar }),
      url && foreign(url),
    );
    return h(
      "li",
      {},
      h(
        "button",
        { type: "button", click: () => archive.read(entry, input.value, folded) },
        h("strong", { class: "clip" }, foreign(title || app)),
        h("span", { class: "excerpt", dir: "auto" }, ...highlighted(excerpt)),
        h("span", { class: "small clip" }, ...facts),
      ),
    );
  });
  const nextSignal = latestOnly();

  async function search() {
    const signal = nextSignal();
    const query = input.value.trim();
    try {
      const results = query ? await client.call("memory.search", { query }, signal) : undefined;
      const hits = results?.hits ?? [];
      const found = results?.more ? "search.more" : hits.length ? "search.count" : "search.none";
      setText(count, query && words.say(found, { n: hits.length }));
      show(hits);
    } catch (error) {
      if (signal.aborted) return;
      setText(count, messageOf(error));
      show([]);
    }
  }

  function load() {
    void search();
  }

  return { element: card("search", label, count, h("div", { class: "searchbox" }, icon("search"), input), list), load };
}
