import { button, dotted, foreign, h } from "../dom.js";

/** @import { Page } from "../types.js" */

/**
 * Returns a function that opens one remembered screen. Its address is shown as text, never as a link.
 * @param {Page} page
 * @param {import("./memory.js").Archive["forget"]} forget
 * @returns {import("./memory.js").Archive["read"]}
 */
export function entryReader({ client, words, dialogs, attempt }, forget) {
  return (entry, query, twins) =>
    attempt(async () => {
      const { start, app, title, url, passage } = await client.call("memory.get", { entry, query });
      /**
       * @param {object} what
       * @param {string} question
       */
      const forgetting = (what, question) => async () => (await forget(what, question)) && dialog.close();
      const dialog = dialogs.open(
        "entry",
        title || app,
        h("p", { class: "small" }, ...dotted(words.date(start), foreign(app), url && foreign(url))),
        h("pre", { tabindex: 0, dir: "auto" }, ...highlighted(passage)),
        h(
          "footer",
          {},
          button(words.say("forget.app"), forgetting({ app }, words.say("forget.app.ask", { app })), "quiet"),
          button(
            words.say("forget.entry"),
            forgetting({ entry, also: twins }, words.say("forget.entry.ask")),
            "danger",
          ),
        ),
      );
      dialog.querySelector("mark")?.scrollIntoView({ block: "nearest" });
    });
}

/** @param {import("../types.js").Passage} passage */
export function highlighted(passage) {
  return (passage ?? []).map(({ text, match }) => (match ? h("mark", {}, text) : text));
}
