import { backOff, latestOnly } from "../client.js";
import { badge, card, fill, h, listOf, windowName } from "../dom.js";
import { icon } from "../icons.js";

/** @import { Page, View, Work } from "../types.js" */

/**
 * The window being worked on. Frames are asked for only while the person can see them.
 * @param {Page} page
 * @returns {View}
 */
export function liveView({ client, words }) {
  const image = h("img", { alt: words.say("live.alt") });
  const stage = h("div", { class: "stage" });
  const caption = h("p", { class: "caption" });
  const status = h("span");
  const choices = h("div", { class: "choices", role: "group", "aria-label": words.say("live.desktops") });
  const nextSignal = latestOnly();
  /** @type {string | undefined} The desktop that the person chose. Until they do, the view follows the latest action. */
  let pinned;
  let watching = "";
  let refresh = () => {};

  const showChoices = listOf(choices, (/** @type {string} */ desktop) => {
    const click = () => {
      pinned = desktop;
      refresh();
    };
    const label = desktop ? words.say("desktop.private", { name: desktop }) : words.say("desktop.own");
    return h("button", { type: "button", class: "button", value: desktop, click }, label);
  });

  /**
   * @param {import("../icons.js").IconName} name
   * @param {string} text
   */
  function blank(name, text) {
    image.removeAttribute("src");
    fill(status);
    fill(stage, h("div", { class: "blank" }, icon(name), h("p", {}, text)));
  }

  /** @param {string} url */
  function showFrame(url) {
    image.src = url;
    if (stage.contains(image)) return;
    fill(stage, image);
    fill(status, badge("live", words.say("live.badge")));
  }

  /**
   * @param {Work} work
   * @param {AbortSignal} signal
   */
  async function watch({ desktop, window }, signal) {
    let after = "";
    let failures = 0;
    while (!signal.aborted) {
      try {
        const frame = await client.call("live", { desktop, window: window.id, after }, signal);
        after = frame.revision;
        if (frame.url) showFrame(frame.url);
        if (frame.refusal) blank("window", words.say("live.refused", { why: words.term("outcome", frame.refusal) }));
        if (frame.refusal === "window_gone") return;
        failures = frame.refusal ? failures + 1 : 0;
      } catch {
        if (signal.aborted) return;
        blank("alert", words.say("live.failed"));
        after = "";
        failures++;
      }
      await backOff(failures); // At its shortest this paces the frames, each of which costs the app a read.
    }
  }

  return {
    element: card("live", words.say("live"), status, choices, stage, caption),
    update(state, visible) {
      refresh = () => this.update(state, visible);
      const { enabled } = state.settings;
      const work = enabled ? (state.work.find(({ desktop = "" }) => desktop === pinned) ?? state.work[0]) : undefined;
      choices.hidden = !work || !state.work.some(({ desktop }) => desktop);
      showChoices(state.work.map(({ desktop = "" }) => desktop).sort());
      for (const choice of choices.querySelectorAll("button")) {
        choice.ariaPressed = String(choice.value === (work?.desktop ?? ""));
      }
      fill(caption, ...(work ? windowName(work.window) : []));

      const wanted = JSON.stringify([state.settings, state.driver.state, visible, work?.desktop, work?.window.id]);
      if (wanted === watching) return;
      watching = wanted;
      const signal = nextSignal();
      if (!enabled) blank("power", words.say("live.off"));
      else blank("window", words.say(work ? "loading" : "live.empty"));
      if (work && visible) void watch(work, signal);
    },
  };
}
