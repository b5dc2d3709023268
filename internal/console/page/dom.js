// Every element is built here, from text nodes and attributes. Nothing on the
// page is parsed as markup, so screen text stays text.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * Builds an element. An attribute that is false or undefined is left out, and a
 * function is a listener for the event of that name.
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {Record<string, string | number | boolean | undefined | ((event: Event) => unknown)>} [attributes]
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== false && value !== undefined) element.setAttribute(name, value === true ? "" : String(value));
  }
  fill(element, ...children);
  return element;
}

/**
 * @param {Element} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
  parent.replaceChildren(...children.filter((child) => typeof child === "string" || child instanceof Node));
}

/**
 * Sets an element's text, unless it is the same: a live region would say it again.
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * Returns a function that makes parent show a list. The element of an unchanged
 * item stays in place, and so keeps its focus, selection and loaded picture.
 * @template T
 * @param {Element} parent
 * @param {(item: T) => Element} render
 * @returns {(items: T[]) => void}
 */
export function listOf(parent, render) {
  /** @type {Map<string, Element>} */
  let shown = new Map();
  return (items) => {
    /** @type {Map<string, Element>} */
    const next = new Map();
    for (const item of items) {
      let key = JSON.stringify(item);
      while (next.has(key)) key += "+";
      next.set(key, shown.get(key) ?? render(item));
    }
    for (const [key, element] of shown) if (!next.has(key)) element.remove();
    [...next.values()].forEach((element, i) => {
      if (parent.children[i] !== element) parent.insertBefore(element, parent.children[i] ?? null);
    });
    shown = next;
  };
}

/**
 * Wraps text that came from a screen or an agent, so that its direction marks
 * cannot reorder the page's own words.
 * @param {string} text
 */
export function foreign(text) {
  return h("bdi", {}, text);
}

/**
 * Joins the parts that are present with middle dots.
 * @param {Child[]} parts
 */
export function dotted(...parts) {
  return parts.filter(Boolean).flatMap((part, i) => (i ? [" · ", part] : [part]));
}

/**
 * Names a window by its title and app.
 * @param {{app: string, title: string}} window
 */
export function windowName({ app, title }) {
  return dotted(title && foreign(title), app && foreign(app));
}

/**
 * @param {string} label
 * @param {() => unknown} click
 * @param {"primary" | "danger" | "quiet" | ""} [kind]
 */
export function button(label, click, kind = "") {
  return h("button", { type: "button", class: `button ${kind}`, click }, label);
}

/**
 * @param {string} name Its class, for the layout.
 * @param {string} title
 * @param {Child} aside What stands opposite the title.
 * @param {Child[]} body
 */
export function card(name, title, aside, ...body) {
  return h(
    "section",
    { class: `card ${name}`, "aria-label": title },
    h("header", {}, h("h2", {}, title), aside),
    ...body,
  );
}

/**
 * @param {"good" | "warn" | "bad" | "plain" | "live"} tone
 * @param {string} text
 */
export function badge(tone, text) {
  return h("span", { class: `badge ${tone}` }, text);
}
