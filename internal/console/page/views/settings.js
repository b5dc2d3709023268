import { messageOf } from "../client.js";
import { button, card, h, setText } from "../dom.js";

/** @import { Page, Settings, View } from "../types.js" */
/** @typedef {Exclude<keyof Settings, "enabled" | "memory">} Name */

/**
 * The daemon checks every value, so its limits are not repeated here.
 * @type {Record<"privacy" | "memory" | "agents", [Name, "list" | "text" | "number", scale?: number][]>}
 */
const GROUPS = {
  privacy: [
    ["exclude_apps", "list"],
    ["exclude_sites", "list"],
    ["ignore_apps", "list"],
    ["off_chord", "text"],
  ],
  memory: [
    ["interval_seconds", "number"],
    ["retention_days", "number"],
  ],
  agents: [
    ["max_image_dimension", "number"],
    ["idle_timeout_ms", "number", 1000],
  ],
};

/**
 * Lays out a control with its label.
 * @param {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} control
 * @param {string} label
 * @param {string} [help]
 */
export function field(control, label, help) {
  control.id = `field-${control.name}`;
  const helpID = `help-${control.name}`;
  if (help) control.setAttribute("aria-describedby", helpID);
  return h(
    "div",
    { class: "field" },
    h("div", {}, h("label", { for: control.id }, label), help && h("p", { class: "small", id: helpID }, help)),
    control,
  );
}

/**
 * One setting's control. News from the daemon never replaces what the person is editing.
 * @param {Name} name
 * @param {"list" | "text" | "number"} kind
 * @param {number} scale How many of the setting's units make one of the control's.
 */
function editor(name, kind, scale = 1) {
  const control =
    kind === "list"
      ? h("textarea", { name, rows: 3, spellcheck: "false" })
      : h("input", { name, type: kind, required: kind === "number", step: scale > 1 && "any", spellcheck: "false" });
  let saved = "";
  return {
    name,
    control,
    edited: () => control.value !== saved,
    revert: () => (control.value = saved),
    /** @param {Settings} settings */
    receive(settings) {
      const value = settings[name] ?? [];
      const edited = this.edited();
      saved = Array.isArray(value) ? value.join("\n") : String(typeof value === "number" ? value / scale : value);
      if (!edited && control.value !== saved) this.revert();
    },
    value() {
      if (kind === "number") return Math.round(Number(control.value) * scale);
      return kind === "list" ? control.value.split("\n").flatMap((line) => line.trim() || []) : control.value.trim();
    },
  };
}

/**
 * @param {Page} page
 * @returns {View}
 */
export function settingsView({ client, words }) {
  /** @type {ReturnType<typeof editor>[]} */
  const editors = [];
  const cards = /** @type {(keyof typeof GROUPS)[]} */ (Object.keys(GROUPS)).map((group) => {
    const fields = GROUPS[group].map(([name, kind, scale]) => {
      const made = editor(name, kind, scale);
      editors.push(made);
      return field(made.control, words.say(`setting.${name}`), words.say(`setting.${name}.help`));
    });
    return card(`group-${group}`, words.say(`settings.${group}`), null, ...fields);
  });

  const outcome = h("p", { role: "status" });
  const path = h("code");
  const revert = button(words.say("settings.revert"), () => {
    for (const each of editors) each.revert();
    report("");
  });
  const save = h("button", { type: "submit", class: "button primary" }, words.say("settings.save"));
  const bar = h("footer", { class: "savebar" }, outcome, revert, save);
  const where = h("p", { class: "small" }, words.say("settings.file"), " ", path);
  const form = h("form", { class: "stack", input: () => report("") }, ...cards, where, bar);

  /**
   * @param {string} text
   * @param {"good" | "bad" | ""} [tone]
   */
  function report(text, tone = "") {
    const edited = editors.some((each) => each.edited());
    bar.classList.toggle("floating", edited || text !== "");
    outcome.className = tone;
    setText(outcome, text || (edited ? words.say("settings.unsaved") : ""));
  }

  async function submit() {
    const edited = editors.filter((each) => each.edited());
    try {
      const settings = await client.call(
        "settings",
        Object.fromEntries(edited.map((each) => [each.name, each.value()])),
      );
      // The daemon tidies what it saves, such as an address to its host.
      for (const each of edited) {
        each.receive(settings);
        each.revert();
      }
      report(words.say("settings.saved"), "good");
    } catch (error) {
      report(`${words.say("settings.refused")} ${messageOf(error)}`, "bad");
    }
  }
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    void submit();
  });

  return {
    element: form,
    update({ settings, settings_path }) {
      for (const each of editors) each.receive(settings);
      setText(path, settings_path);
    },
  };
}
