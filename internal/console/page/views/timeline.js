import { latestOnly, messageOf } from "../client.js";
import { button, card, fill, foreign, h, listOf, setText, windowName } from "../dom.js";
import { icon } from "../icons.js";

/** @import { Page, Span, Timeline } from "../types.js" */
/** @import { Words } from "../words.js" */

const HOUR = 3_600_000;
const LANES = 7; // The apps after these share one lane.
const LISTED = 100;

/**
 * Returns the local date as YYYY-MM-DD.
 * @param {Date} date
 */
function dayOf(date) {
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

/**
 * One day of memory: a lane for each app, and under it the same as a list, which the keyboard can reach.
 * @param {Page} page
 * @param {import("./memory.js").Archive} archive
 */
export function timelineCard({ client, words }, archive) {
  const day = h("input", {
    type: "date",
    name: "day",
    value: dayOf(new Date()),
    "aria-label": words.say("timeline.day"),
    change: load,
  });
  const noon = () => new Date(`${day.value || dayOf(new Date())}T12:00`);

  /** @param {-1 | 1} days */
  function stepper(days) {
    const click = () => {
      day.value = dayOf(new Date(noon().getTime() + days * 24 * HOUR));
      load();
    };
    const label = words.say(days < 0 ? "timeline.previous" : "timeline.next");
    return h(
      "button",
      { type: "button", class: "button square", "aria-label": label, click },
      icon(days < 0 ? "left" : "right"),
    );
  }

  const total = h("p", { class: "muted" });
  const forget = button(
    words.say("forget.day"),
    () =>
      archive.forget(
        { day: dayOf(noon()) },
        words.say("forget.day.ask", { date: words.date(noon().getTime(), { dateStyle: "long" }) }),
      ),
    "quiet",
  );
  const plot = h("div", { class: "chart" });
  const list = h("ol", { class: "spans" });
  const show = listOf(list, (/** @type {Span} */ span) => {
    const { start, entry } = span;
    return h(
      "li",
      {},
      h(
        "button",
        { type: "button", disabled: !entry, click: () => entry && archive.read(entry) },
        h("time", { class: "small", datetime: start }, words.clock(start)),
        h("span", { class: "clip" }, ...windowName(span)),
        h("span", { class: "small" }, words.duration((Date.parse(span.end) - Date.parse(start)) / 1000)),
      ),
    );
  });
  /** @type {Span[]} Newest first. */
  let spans = [];
  let listed = LISTED;
  const more = button(words.say("timeline.more"), () => showSpans(listed + LISTED), "quiet");
  const nextSignal = latestOnly();

  /** @param {number} count */
  function showSpans(count) {
    listed = count;
    show(spans.slice(0, count));
    more.hidden = spans.length <= count;
  }

  async function fetchDay() {
    const signal = nextSignal();
    try {
      const timeline = await client.call("memory.timeline", { day: dayOf(noon()) }, signal);
      spans = timeline.spans?.toReversed() ?? [];
      setText(
        total,
        words.say(spans.length ? "timeline.total" : "timeline.empty", { time: words.duration(timeline.seconds) }),
      );
      fill(plot, ...(spans.length ? chart(timeline, words, archive.read) : []));
    } catch (error) {
      if (signal.aborted) return;
      spans = [];
      setText(total, messageOf(error));
      fill(plot);
    }
    forget.hidden = spans.length === 0;
    showSpans(listed);
  }

  function load() {
    void fetchDay();
  }

  const picker = h("div", { class: "buttons" }, stepper(-1), day, stepper(1));
  const summary = h("div", { class: "split" }, total, forget);
  return { element: card("timeline", words.say("timeline"), picker, summary, plot, list, more), load };
}

/**
 * Draws the hours in which something was seen. They are counted from the day's
 * start, so a day with a clock change is drawn at its true length.
 * @param {Timeline} timeline
 * @param {Words} words
 * @param {(entry: number) => void} read
 */
function chart(timeline, words, read) {
  const [apps, spans] = [timeline.apps ?? [], timeline.spans ?? []];
  const midnight = Date.parse(timeline.from);
  const hoursAt = (/** @type {string} */ at) => (Date.parse(at) - midnight) / HOUR;
  const first = Math.floor(spans.reduce((least, span) => Math.min(least, hoursAt(span.start)), Infinity));
  const last = spans.reduce((most, span) => Math.max(most, hoursAt(span.end)), first + 1);
  const step = Math.ceil((last - first) / 8);
  const steps = Math.ceil((last - first) / step);
  const percent = (/** @type {number} */ hours) => `${(100 * hours) / (steps * step)}%`;

  /** @param {Span} span */
  function bar(span) {
    const title = `${words.clock(span.start)} – ${words.clock(span.end)}\n${span.title}`;
    const element = h("span", { class: "bar", title, click: () => span.entry && read(span.entry) });
    element.style.left = percent(hoursAt(span.start) - first);
    element.style.width = percent(hoursAt(span.end) - hoursAt(span.start));
    return element;
  }

  const groups = apps.slice(0, LANES).map((app) => ({ name: app.app, members: [app] }));
  if (apps.length > LANES) groups.push({ name: words.say("timeline.others"), members: apps.slice(LANES) });
  const lanes = groups.map(({ name, members }, i) => {
    const bars = spans.filter((span) => members.some(({ app }) => app === span.app)).map(bar);
    const track = h("span", { class: "track", "aria-hidden": "true" }, ...bars);
    track.style.backgroundSize = `${percent(step)} 100%`;
    const time = words.duration(members.reduce((sum, { seconds }) => sum + seconds, 0));
    return h(
      "div",
      { class: `lane hue-${i}` },
      h("span", { class: "clip" }, foreign(name)),
      track,
      h("span", { class: "small" }, time),
    );
  });
  const ticks = Array.from({ length: steps }, (_, i) =>
    h("span", { class: "small" }, words.date(midnight + (first + i * step) * HOUR, { hour: "numeric" })),
  );
  return [...lanes, h("div", { class: "lane", "aria-hidden": "true" }, h("span", { class: "axis" }, ...ticks))];
}
