import { card, dotted, h, listOf, windowName } from "../dom.js";

/** @import { Mark, Page, Picture, View } from "../types.js" */

/**
 * The pictures that agents were given, with the points where they then acted.
 * @param {Page} page
 * @returns {View & {show(picture: string, action?: string): void}}
 */
export function picturesView({ client, words, dialogs }) {
  /** @type {Map<string, Promise<string>>} */
  const loaded = new Map();
  /** @type {Picture[]} */
  let pictures = [];
  /** @type {{id: string, dialog: HTMLDialogElement} | undefined} */
  let enlarged;

  /**
   * @param {Picture} picture
   * @param {Mark[]} marks
   */
  function marked({ id, window }, marks) {
    const image = h("img", { alt: words.say("pictures.alt", { app: window.app }) });
    const url = loaded.get(id) ?? client.call("picture", { id });
    loaded.set(id, url);
    url.then((src) => (image.src = src)).catch(() => loaded.delete(id));
    const points = marks.map(({ x, y }) => {
      const point = h("span", { class: "point" });
      point.style.left = `${x * 100}%`;
      point.style.top = `${y * 100}%`;
      return point;
    });
    return h("span", { class: "marked" }, image, ...points);
  }

  /**
   * @param {string} id
   * @param {string} [action] Marks this action's point alone.
   */
  function show(id, action) {
    const picture = pictures.find((p) => p.id === id);
    if (!picture) return;
    const marks = picture.marks.filter((mark) => !action || mark.action === action);
    const caption = h(
      "p",
      { class: "caption" },
      ...dotted(words.moment(picture.at), h("span", {}, ...windowName(picture.window))),
    );
    const stage = h("div", { class: "stage" }, marked(picture, marks));
    enlarged = { id, dialog: dialogs.open("enlarged", words.say("pictures.one"), stage, caption) };
  }

  const list = h("ul", { class: "thumbnails", "data-empty": words.say("pictures.empty") });
  const showList = listOf(list, (/** @type {Picture} */ picture) =>
    h(
      "li",
      {},
      h(
        "button",
        { type: "button", click: () => show(picture.id) },
        h("span", { class: "stage" }, marked(picture, picture.marks)),
        h("span", { class: "small" }, words.moment(picture.at)),
      ),
    ),
  );

  return {
    element: card("pictures", words.say("pictures"), h("span", { class: "small" }, words.say("pictures.help")), list),
    show,
    update(state, visible) {
      pictures = state.pictures;
      const kept = new Set(pictures.map(({ id }) => id));
      for (const id of loaded.keys()) if (!kept.has(id)) loaded.delete(id);
      if (enlarged && !kept.has(enlarged.id)) enlarged.dialog.close();
      showList(visible ? pictures : pictures.filter(({ id }) => loaded.has(id)));
    },
  };
}
