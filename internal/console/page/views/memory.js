import { messageOf } from "../client.js";
import { badge, button, card, dotted, fill, h, setText } from "../dom.js";
import { entryReader } from "./entry.js";
import { searchCard } from "./search.js";
import { timelineCard } from "./timeline.js";

/** @import { Page, View } from "../types.js" */

/**
 * Archive is what the memory cards can do with what is stored.
 * @typedef {object} Archive
 * @property {(entry: number, query?: string, twins?: number[]) => void} read Opens an entry, with the words of the query
 *   marked. Forgetting it there forgets its near-identical twins too.
 * @property {(what: object, question: string) => Promise<boolean>} forget Asks first.
 */

const TONES = /** @type {const} */ ({
  off: "plain",
  recording: "live",
  paused: "warn",
  away: "plain",
  halted: "warn",
  failing: "bad",
});

/**
 * Says on every tab that memory is on, and what it is doing.
 * @param {Page} page
 * @returns {View}
 */
export function recordingBadge({ words }) {
  const element = h("span", { role: "status", hidden: true });
  return {
    element,
    update({ memory: { state } }) {
      element.hidden = state === "off";
      element.className = `recording badge ${TONES[state]}`;
      setText(element, words.say("memory.badge", { state: words.say(`memory.${state}`) }));
    },
  };
}

/**
 * @param {Page} page
 * @returns {View}
 */
export function memoryView(page) {
  const { client, words, dialogs, attempt } = page;
  let on = false;
  let paused = false;
  let loadedFor = "";

  /** @type {Archive["forget"]} */
  async function forget(what, question) {
    let forgotten = false;
    await attempt(async () => {
      // A damaged store cannot be counted, and may still be erased.
      const n = await client.call("memory.count", what).catch(() => undefined);
      const consequence = n ? words.say("forget.count", { n }) : words.say("forget.help");
      if (!(await dialogs.confirm(question, consequence, words.say("forget")))) return;
      await client.call("memory.forget", what);
      forgotten = true;
      load();
    });
    return forgotten;
  }
  const archive = { forget, read: entryReader(page, forget) };
  const search = searchCard(page, archive);
  const timeline = timelineCard(page, archive);

  const status = h("span");
  const detail = h("p", { class: "muted" });
  const toggle = button("", () => attempt(() => client.call("settings", { memory: !on })));
  const pause = button("", () => attempt(() => client.call("memory.pause", { paused: !paused })));
  const facts = h("p", { class: "small usage" });
  const forgetAll = button(words.say("forget.all"), () => forget({ all: true }, words.say("forget.all.ask")), "quiet");
  const storage = h("div", { class: "split storage" }, facts, forgetAll);
  const controls = h("div", { class: "split" }, detail, h("div", { class: "buttons" }, pause, toggle));
  const browse = h("div", { class: "stack", hidden: true }, search.element, timeline.element);

  async function loadUsage() {
    try {
      const { entries, bytes, first, folder, problem } = await client.call("memory.status");
      const since = first && words.say("memory.since", { date: words.date(first, { dateStyle: "medium" }) });
      const size = words.say("memory.disk", { size: words.size(bytes) });
      fill(
        facts,
        ...dotted(words.say("memory.entries", { n: entries }), size, since, h("code", {}, folder), !on && problem),
      );
      storage.hidden = browse.hidden = !on && bytes === 0;
    } catch (error) {
      fill(facts, messageOf(error));
      storage.hidden = false;
    }
  }

  function load() {
    void loadUsage();
    search.load();
    timeline.load();
  }

  return {
    element: h("div", { class: "stack" }, card("recorder", words.say("memory"), status, controls, storage), browse),
    update({ settings, memory: { state, problem, entries, last } }, visible) {
      on = settings.memory;
      paused = state === "paused";
      fill(status, badge(TONES[state], words.say(`memory.${state}`)));
      setText(detail, problem ?? words.say(`memory.${state}.help`, { n: settings.retention_days }));
      setText(toggle, words.say(on ? "memory.turn_off" : "memory.turn_on"));
      toggle.classList.toggle("primary", !on);
      setText(pause, words.say(paused ? "memory.resume" : "memory.pause"));
      pause.hidden = !on;

      // Any setting may hide entries, so all of them count as news.
      const key = visible ? JSON.stringify([settings, state, entries, last]) : "";
      if (visible && key !== loadedFor) load();
      loadedFor = key;
    },
  };
}
