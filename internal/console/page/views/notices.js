import { button, foreign, h, listOf } from "../dom.js";
import { icon } from "../icons.js";

/** @import { Change, Page, View } from "../types.js" */

/**
 * What needs the person's attention on every tab: a broken settings file, and edits that wait for their yes.
 * @param {Page} page
 * @returns {View}
 */
export function noticesView({ client, words, attempt }) {
  /** @param {Change} change */
  function difference(change) {
    const [from, to] = [parse(change.from), parse(change.to)];
    if (Array.isArray(from) && Array.isArray(to)) {
      const gone = from.filter((item) => !to.includes(item)).map((item) => h("del", {}, foreign(item)));
      const added = to.filter((item) => !from.includes(item)).map((item) => h("ins", {}, foreign(item)));
      return [
        gone.length > 0 && words.say("pending.removes"),
        ...gone,
        added.length > 0 && words.say("pending.adds"),
        ...added,
      ];
    }
    const text = (/** @type {unknown} */ value) =>
      typeof value === "boolean" ? words.say(value ? "on" : "off") : String(value) || words.say("none");
    return [h("del", {}, text(from)), "→", h("ins", {}, text(to))];
  }

  /** @param {Change[]} changes */
  function pendingNotice(changes) {
    const rows = changes.map((change) =>
      h("li", {}, h("strong", {}, words.term("setting", change.name)), ...difference(change)),
    );
    const reject = () => attempt(() => client.call("reject"));
    const approve = button(words.say("pending.approve"), () => attempt(() => client.call("approve", { changes })));
    // Whoever edits the file chooses when this appears, so it must not catch a click that was meant for something else.
    approve.disabled = true;
    setTimeout(() => (approve.disabled = false), 1000);
    return notice(
      "warn pending",
      words.say("pending"),
      h("p", {}, words.say("pending.help")),
      h("ul", {}, ...rows),
      h("footer", {}, button(words.say("pending.reject"), reject, "primary"), approve),
    );
  }

  /** @param {string} error */
  function brokenNotice(error) {
    return notice("bad", words.say("broken"), h("p", {}, words.say("broken.help")), h("code", { lang: "en" }, error));
  }

  const element = h("div", { class: "notices", "aria-live": "polite" });
  const show = listOf(element, (/** @type {Change[] | string} */ item) =>
    typeof item === "string" ? brokenNotice(item) : pendingNotice(item),
  );
  return {
    element,
    update: (state) => show([state.settings_error, state.pending].filter((item) => item !== undefined)),
  };
}

/**
 * @param {string} kind
 * @param {string} title
 * @param {Node[]} body
 */
function notice(kind, title, ...body) {
  return h("section", { class: `notice ${kind}` }, icon("alert"), h("div", {}, h("h2", {}, title), ...body));
}

/**
 * A setting's TOML is nearly always JSON too. Where it is not, it is shown as written.
 * @param {string} toml
 * @returns {unknown}
 */
function parse(toml) {
  try {
    return JSON.parse(toml);
  } catch {
    return toml;
  }
}
