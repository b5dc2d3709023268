// The cards on what deskhand is connected to: agents, the desktop and the system's permissions.

import { latestOnly, messageOf } from "../client.js";
import { badge, button, card, dotted, fill, foreign, h, listOf, setText } from "../dom.js";
import { icon } from "../icons.js";

/** @import { Agent, Check, DriverEvent, Page, View } from "../types.js" */

/**
 * @param {Page} page
 * @returns {View}
 */
export function agentsView({ words }) {
  const list = h("ul", { class: "rows", "data-empty": words.say("agents.empty") });
  const show = listOf(list, (/** @type {Agent} */ { name, since, desktop }) => {
    const facts = dotted(
      words.say("agents.since", { time: words.moment(since) }),
      desktop && words.say("desktop.private", { name: desktop }),
    );
    return h(
      "li",
      { class: "row" },
      h("span", { class: "tile" }, icon("agent")),
      h("div", {}, h("p", { class: "clip" }, h("strong", {}, foreign(name))), h("p", { class: "small" }, ...facts)),
    );
  });
  return { element: card("agents", words.say("agents"), null, list), update: ({ agents }) => show(agents) };
}

/**
 * @param {Page} page
 * @returns {View}
 */
export function driverView({ client, words, attempt }) {
  let running = false;
  const status = h("span");
  const detail = h("p", { class: "muted" });
  const toggle = button("", () => attempt(() => client.call("driver", { running: !running })));
  const list = h("ol", { class: "events" });
  const show = listOf(list, (/** @type {DriverEvent} */ { at, kind, detail }) =>
    h(
      "li",
      { class: "small" },
      h("time", { datetime: at }, words.moment(at)),
      h("span", {}, ...dotted(words.say(`driver.event.${kind}`), detail && h("span", { lang: "en" }, detail))),
    ),
  );
  const tones = /** @type {const} */ ({ running: "good", idle: "plain", stopped: "warn", failed: "bad" });
  return {
    element: card("driver", words.say("driver"), status, h("div", { class: "split" }, detail, toggle), list),
    update({ driver: { state, backend = "", events } }) {
      running = state === "running" || state === "idle";
      fill(status, badge(tones[state], words.say(`driver.${state}`)));
      setText(detail, words.say(`driver.${state}.help`, { backend }));
      setText(toggle, words.say(running ? "driver.stop" : "driver.start"));
      show(events);
    },
  };
}

/**
 * Permissions are checked when the driver's state changes, when the person comes
 * back to the page (perhaps from the system's settings), and on request.
 * @param {Page} page
 * @returns {View}
 */
export function permissionsView({ client, words }) {
  const note = h("p", { class: "muted" }, words.say("loading"));
  const list = h("ul", { class: "checks" });
  const show = listOf(list, (/** @type {Check} */ { ability, ok, detail, fix }) =>
    h(
      "li",
      { class: ok ? "good" : "warn" },
      icon(ok ? "check" : "alert"),
      h("span", { title: ok && detail }, words.term("ability", ability)),
      h("span", { class: "small" }, words.say(ok ? "permissions.ok" : "permissions.missing")),
      !ok && detail && h("p", { class: "small", lang: "en" }, detail),
      !ok &&
        fix &&
        h("p", { class: "fix" }, h("strong", {}, words.say("permissions.fix")), " ", h("span", { lang: "en" }, fix)),
    ),
  );
  const ask = button(words.say("permissions.ask"), () => check(true));
  ask.hidden = true;
  const nextSignal = latestOnly();
  let checkedFor = "";

  /** @param {boolean} prompt */
  async function check(prompt) {
    const signal = nextSignal();
    try {
      const checks = await client.call("checks", { prompt }, signal);
      setText(note, checks.length ? "" : words.say("permissions.stopped"));
      ask.hidden = checks.every(({ ok }) => ok);
      show(checks);
    } catch (error) {
      if (signal.aborted) return;
      setText(note, messageOf(error));
      show([]);
    }
  }

  const again = button(words.say("permissions.again"), () => check(false), "quiet");
  return {
    element: card("permissions", words.say("permissions"), again, note, list, ask),
    update({ driver }, visible) {
      const key = visible ? `${driver.state} ${driver.hears_chord}` : "";
      if (visible && key !== checkedFor) void check(false);
      checkedFor = key;
    },
  };
}
