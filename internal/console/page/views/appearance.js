import { card, h } from "../dom.js";
import { languages } from "../words.js";
import { field } from "./settings.js";

/** @import { Page, View } from "../types.js" */

// The choices belong to this browser, not to the daemon. An empty one follows the host or the system.
const chosen = { language: "", theme: "" };

export function loadAppearance() {
  try {
    chosen.language = localStorage.getItem("deskhand.language") ?? chosen.language;
    chosen.theme = localStorage.getItem("deskhand.theme") ?? chosen.theme;
  } catch {
    // Where storage is blocked, a choice lasts until the page is closed.
  }
  return chosen;
}

/**
 * @param {Page} page
 * @param {(control: string) => void} changed
 * @returns {View}
 */
export function appearanceView({ words }, changed) {
  /**
   * @param {keyof typeof chosen} name
   * @param {[string, string][]} options
   */
  function choice(name, options) {
    const select = h(
      "select",
      { name },
      h("option", { value: "" }, words.say("automatic")),
      ...options.map(([value, label]) => h("option", { value, selected: value === chosen[name] }, label)),
    );
    select.addEventListener("change", () => {
      chosen[name] = select.value;
      try {
        localStorage.setItem(`deskhand.${name}`, select.value);
      } catch {
        // See loadAppearance.
      }
      changed(name);
    });
    return field(select, words.say(name));
  }

  const language = choice(
    "language",
    Object.entries(languages).map(([tag, phrases]) => [tag, phrases.endonym]),
  );
  const theme = choice("theme", [
    ["light", words.say("theme.light")],
    ["dark", words.say("theme.dark")],
  ]);
  return { element: card("appearance", words.say("appearance"), null, language, theme), update() {} };
}
