import { badge, card, dotted, foreign, h, listOf, windowName } from "../dom.js";
import { icon } from "../icons.js";

/** @import { Action, Page, View } from "../types.js" */

/** @type {[RegExp, import("../icons.js").IconName][]} */
const ICONS = [
  [/click|drag|menu|cursor/, "pointer"],
  [/type|key|value/, "keyboard"],
  [/scroll/, "scroll"],
  [/wait|timeline|search|screen_get/, "clock"],
  [/get_|list_|zoom|screen/, "eye"],
];

/** @param {Action} action */
function toneOf({ refused, outcome }) {
  if (refused) return "bad";
  if (outcome === "none_seen") return "warn";
  return outcome === "done" ? "plain" : "good";
}

/**
 * @param {Page} page
 * @param {(picture: string, action: string) => void} showPicture
 * @returns {View}
 */
export function actionsView({ words }, showPicture) {
  /** @param {Action & {picture?: string}} action */
  function row(action) {
    const { id, window, picture, target, typed, desktop } = action;
    const what = [target && foreign(target), typed !== undefined && words.say("actions.typed", { n: typed })];
    const who = dotted(
      h("time", { datetime: action.at }, words.moment(action.at)),
      foreign(action.agent),
      desktop && words.say("desktop.private", { name: desktop }),
      words.amount(action.ms, "millisecond"),
      picture &&
        h(
          "button",
          { type: "button", class: "link", click: () => showPicture(picture, id) },
          words.say("actions.where"),
        ),
    );
    return h(
      "li",
      { class: "row" },
      h("span", { class: "tile" }, icon(ICONS.find(([tools]) => tools.test(action.tool))?.[1] ?? "window")),
      h(
        "div",
        {},
        h(
          "div",
          { class: "headline" },
          h("p", {}, ...dotted(h("strong", {}, words.term("tool", action.tool)), ...what)),
          badge(toneOf(action), words.term("outcome", action.outcome)),
        ),
        window && h("p", { class: "small clip" }, ...windowName(window)),
        h("p", { class: "small" }, ...who),
      ),
    );
  }

  const label = words.say("actions");
  const list = h("ol", { class: "rows", tabindex: 0, "aria-label": label, "data-empty": words.say("actions.empty") });
  const show = listOf(list, row);
  return {
    element: card("actions", label, h("span", { class: "small" }, words.say("actions.help")), list),
    update({ actions, pictures }) {
      const pictureOf = (/** @type {string} */ id) => pictures.find((p) => p.marks.some((m) => m.action === id))?.id;
      show(actions.map((action) => ({ ...action, picture: pictureOf(action.id) })));
    },
  };
}
