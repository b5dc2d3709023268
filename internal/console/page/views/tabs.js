import { h } from "../dom.js";

/** @import { Page, State, View } from "../types.js" */
/** @typedef {"activity" | "memory" | "settings"} Tab */

/**
 * Shows one group of views at a time. The arrow keys, Home and End move between the tabs.
 * @param {Page} page
 * @param {Record<Tab, View[]>} groups
 * @param {Tab} selected
 * @returns {View}
 */
export function tabsView({ words }, groups, selected) {
  /** @type {[State, boolean] | undefined} */
  let latest;
  const tabs = /** @type {Tab[]} */ (Object.keys(groups)).map((name) => ({
    name,
    tab: h(
      "button",
      { type: "button", role: "tab", id: `tab-${name}`, "aria-controls": name, click: () => select(name) },
      words.say(`tab.${name}`),
    ),
    panel: h(
      "div",
      { role: "tabpanel", id: name, "aria-labelledby": `tab-${name}` },
      ...groups[name].map((view) => view.element),
    ),
  }));

  /** @param {Tab} chosen */
  function select(chosen) {
    selected = chosen;
    for (const { name, tab, panel } of tabs) {
      tab.ariaSelected = String(name === selected);
      tab.tabIndex = name === selected ? 0 : -1;
      panel.hidden = name !== selected;
      if (latest) for (const view of groups[name]) view.update(latest[0], latest[1] && name === selected);
    }
  }

  const list = h("div", { role: "tablist" }, ...tabs.map(({ tab }) => tab));
  list.addEventListener("keydown", (event) => {
    const at = tabs.findIndex(({ name }) => name === selected);
    const to = { ArrowLeft: at - 1, ArrowRight: (at + 1) % tabs.length, Home: 0, End: -1 }[event.key];
    const next = to === undefined ? undefined : tabs.at(to);
    if (!next) return;
    event.preventDefault();
    select(next.name);
    next.tab.focus();
  });

  return {
    element: h("div", {}, list, ...tabs.map(({ panel }) => panel)),
    update(state, visible) {
      latest = [state, visible];
      select(selected);
    },
  };
}
