// The Computer page as a component. A host that has a transport needs only this module.

import { Client, isLockedOut, messageOf } from "./client.js";
import { Dialogs } from "./dialogs.js";
import { button, fill, h } from "./dom.js";
import { icon } from "./icons.js";
import { actionsView } from "./views/actions.js";
import { appearanceView, loadAppearance } from "./views/appearance.js";
import { liveView } from "./views/live.js";
import { memoryView, recordingBadge } from "./views/memory.js";
import { noticesView } from "./views/notices.js";
import { picturesView } from "./views/pictures.js";
import { settingsView } from "./views/settings.js";
import { switchView } from "./views/switch.js";
import { agentsView, driverView, permissionsView } from "./views/system.js";
import { tabsView } from "./views/tabs.js";
import { MARKER, Words } from "./words.js";

/** @import { Page, State, Transport } from "./types.js" */

const STYLES = ["base", "controls", "activity", "memory"];

/**
 * Shows the page inside element, in a shadow tree of its own.
 * @param {HTMLElement} element
 * @param {Transport} transport
 * @param {{language?: string, theme?: "light" | "dark"}} [defaults] The host's, for a person who has chosen none.
 * @returns {() => void} Takes the page down and ends its calls.
 */
export function mount(element, transport, defaults = {}) {
  const client = new Client(transport);
  const root = h("div", { class: "root", role: "region", "aria-label": MARKER });
  const host = h("div", { "data-deskhand": true });
  const links = STYLES.map((name) =>
    h("link", { rel: "stylesheet", href: new URL(`styles/${name}.css`, import.meta.url).href }),
  );
  host.attachShadow({ mode: "open" }).append(...links, root);
  element.append(host);

  let running = new AbortController();
  /** @param {string} [changed] The appearance control that the person just used. */
  function start(changed) {
    const { language, theme } = loadAppearance();
    const words = new Words([language, defaults.language ?? "", ...navigator.languages]);
    root.lang = words.language;
    root.dataset.theme = theme || defaults.theme || "";
    const restart = (/** @type {string} */ control) => {
      running.abort();
      running = new AbortController();
      start(control);
    };
    run(root, client, words, running.signal, restart, changed);
  }
  const styled = links.map((link) => new Promise((resolve) => (link.onload = link.onerror = resolve)));
  void Promise.all(styled).then(() => running.signal.aborted || start());

  return () => {
    running.abort();
    host.remove();
  };
}

/**
 * Builds the views in one language and keeps them up to date until the signal ends.
 * @param {HTMLElement} root
 * @param {Client} client
 * @param {Words} words
 * @param {AbortSignal} signal
 * @param {(control: string) => void} restart
 * @param {string} [changed]
 */
function run(root, client, words, signal, restart, changed) {
  /** @type {State | undefined} */
  let state;
  const toast = h("div", { class: "toast", role: "alert" });
  /** @type {Page} */
  const page = {
    client,
    words,
    signal,
    dialogs: new Dialogs(root, words),
    async attempt(task) {
      fill(toast);
      try {
        await task();
      } catch (error) {
        if (error instanceof DOMException && error.name === "AbortError") return;
        const dismiss = button(words.say("close"), () => fill(toast), "quiet");
        fill(toast, icon("alert"), h("p", {}, words.say("failed"), " ", messageOf(error)), dismiss);
      }
    },
  };

  const pictures = picturesView(page);
  const activity = [liveView(page), pictures, actionsView(page, pictures.show)];
  const tabs = tabsView(
    page,
    {
      activity: [...activity, agentsView(page), driverView(page), permissionsView(page)],
      memory: [memoryView(page)],
      settings: [settingsView(page), appearanceView(page, restart)],
    },
    changed ? "settings" : "activity",
  );
  const recording = recordingBadge(page);
  const views = [switchView(page), noticesView(page), tabs];
  const version = h("span");
  const content = h("div", { class: "content" });
  const brand = h("h1", {}, h("span", { class: "logo" }, icon("logo")), "deskhand", h("span", {}, words.say("title")));
  const footer = h("footer", { class: "colophon" }, icon("lock"), h("span", {}, words.say("local")), version);
  fill(
    root,
    h("div", { class: "frame" }, h("header", { class: "top" }, brand, recording.element), content, footer),
    toast,
  );

  function update(visible = !document.hidden) {
    if (state) for (const view of [recording, ...views]) view.update(state, visible);
  }
  document.addEventListener("visibilitychange", () => update(), { signal });
  signal.addEventListener("abort", () => update(false));

  void client.follow(
    (next) => {
      const first = !state;
      state = next;
      version.textContent = next.version;
      update();
      if (!first) return;
      fill(content, ...views.map((view) => view.element));
      if (changed) /** @type {HTMLElement | null} */ (root.querySelector(`[name=${changed}]`))?.focus();
    },
    // A page that has lost the daemon shows no switch: it could only show a guess.
    (error) => {
      update(false);
      state = undefined;
      recording.element.hidden = true;
      const kind = isLockedOut(error) ? "locked" : "offline";
      if (!content.querySelector(`.${kind}`)) fill(content, unreachable(words, kind, error));
    },
    signal,
  );
}

/**
 * @param {Words} words
 * @param {"locked" | "offline"} kind
 * @param {unknown} error
 */
function unreachable(words, kind, error) {
  return h(
    "div",
    { class: `card blank ${kind}`, role: "alert" },
    icon(kind === "locked" ? "lock" : "alert"),
    h("h2", {}, words.say(kind)),
    h("p", {}, words.say(`${kind}.help`)),
    h("code", {}, "deskhand open"),
    kind === "offline" && h("p", { class: "small" }, messageOf(error)),
  );
}
