// What deskhand does inside a page. It runs in an isolated world, so the page's
// own scripts can neither see it nor change what it calls.

/**
 * @typedef {object} Request
 * @property {"check" | "text" | "query" | "click"} op
 * @property {string[]} secretWords Words that mark a field as protected.
 * @property {string} marker The name of the Computer page's root element.
 * @property {string} selector
 * @property {string[] | null} attributes
 * @property {number} limit
 */

/**
 * Performs one operation.
 * @param {Request} request
 * @returns {object} The fields of a Finding.
 */
export function inPage(request) {
  /** @type {(Document | ShadowRoot)[]} */
  const roots = [document];
  for (const root of roots) {
    for (const e of root.querySelectorAll("*")) {
      const inner = e.shadowRoot ?? /** @type {HTMLIFrameElement} */ (e).contentDocument;
      if (inner) roots.push(inner);
    }
  }
  const all = (/** @type {string} */ selector) =>
    roots.flatMap((root) => /** @type {HTMLInputElement[]} */ ([...root.querySelectorAll(selector)]));

  // A field stays protected after its "show" toggle, since this world outlives the call.
  const world = /** @type {{secrets?: WeakSet<Element>}} */ (globalThis);
  const secrets = (world.secrets ??= new WeakSet());
  const fields = all("input, select").filter((e) => {
    if (["checkbox", "radio", "button", "submit", "hidden"].includes(e.type)) return false;
    const labels = [...(e.labels ?? [])].map((label) => label.textContent);
    const words = [e.type, e.name, e.id, e.getAttribute("autocomplete"), e.placeholder, e.ariaLabel, ...labels]
      .join("|").toLowerCase().replace(/[ _-]/g, "");
    const holdsCard = /^[2-6]([ -]?\d){12,18}$/.test(e.value.trim());
    return secrets.has(e) || holdsCard || request.secretWords.some((word) => words.includes(word));
  });
  fields.forEach((e) => secrets.add(e));

  const isConsole = document.title.includes(request.marker) ||
    all("[aria-label]").some((e) => e.ariaLabel === request.marker && e.checkVisibility());
  const place = { url: location.href, guarded: fields.length > 0, console: isConsole };
  if (isConsole || request.op === "check") return place;
  if (request.op === "text") {
    const text = document.body?.innerText ?? document.documentElement.textContent ?? "";
    return { ...place, text: text.slice(0, request.limit), total: text.length };
  }

  // Matching on a value would tell it letter by letter.
  if (place.guarded && /\[[^\]]*(value|\\)/i.test(request.selector)) return { ...place, refusal: "protected" };
  let found;
  try {
    found = all(request.selector);
  } catch {
    return { ...place, refusal: "selector" };
  }

  const describe = (/** @type {HTMLInputElement} */ e) => {
    if (secrets.has(e)) return { tag: e.localName, protected: true };
    const attributes = (request.attributes ?? ["id", "name", "type", "href", "value"])
      .map((name) => [name, name === "value" && typeof e.value === "string" ? e.value : e.getAttribute(name)])
      .filter(([, value]) => value || (value === "" && request.attributes))
      .map(([name, value]) => [name, value?.slice(0, 2000)]);
    return { tag: e.localName, text: (e.innerText ?? e.textContent ?? "").trim().slice(0, 2000), attributes };
  };
  if (request.op === "query") return { ...place, nodes: found.slice(0, request.limit).map(describe), total: found.length };

  const [target, ...others] = found.filter((e) => e.checkVisibility());
  if (!target) return { ...place, refusal: "none" };
  if (others.length > 0) return { ...place, refusal: "several", total: others.length + 1 };
  if (secrets.has(target.closest("label")?.control ?? target)) return { ...place, refusal: "protected" };
  if (target.matches(":disabled")) return { ...place, refusal: "disabled" };
  const nodes = [describe(target)];
  target.scrollIntoView({ block: "nearest", behavior: "instant" });
  const box = target.getBoundingClientRect();
  const at = { bubbles: true, cancelable: true, composed: true, clientX: box.x + box.width / 2, clientY: box.y + box.height / 2 };
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
    if (type === "pointerup") target.focus({ preventScroll: true });
    target.dispatchEvent(new PointerEvent(type, at));
  }
  return { ...place, nodes };
}
