import { fill, h, setText } from "../dom.js";
import { icon } from "../icons.js";

/** @import { Page, View } from "../types.js" */

/**
 * The switch shows only what the daemon reported, never what was asked of it.
 * @param {Page} page
 * @returns {View}
 */
export function switchView({ client, words, attempt }) {
  let on = false;
  const control = h(
    "button",
    {
      type: "button",
      class: "switch",
      role: "switch",
      "aria-label": words.say("setting.enabled"),
      // Someone in a hurry clicks twice, and that must not turn it back on.
      click: (event) =>
        (on || /** @type {MouseEvent} */ (event).detail < 2) &&
        attempt(() => client.call("settings", { enabled: !on })),
    },
    h("span", { class: "knob" }, icon("power")),
  );
  const title = h("h2");
  const detail = h("p");
  const chord = h("p", { class: "chord" });
  const element = h("section", { class: "hero" }, control, h("div", { role: "status" }, title, detail), chord);

  return {
    element,
    update({ settings, driver }) {
      on = settings.enabled;
      const mood = on ? "on" : "off";
      element.dataset.mood = mood;
      control.ariaChecked = String(on);
      setText(title, words.say(`switch.${mood}`));
      setText(detail, words.say(`switch.${mood}.help`));
      chord.hidden = !on || !driver.hears_chord;
      const keys = settings.off_chord.split(/\+(?!$)/).map((key) => h("kbd", {}, key));
      fill(chord, words.say("switch.chord"), h("span", {}, ...keys));
    },
  };
}
