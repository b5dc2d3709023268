import { button, h } from "./dom.js";
import { icon } from "./icons.js";
import { MARKER } from "./words.js";

/** @import { Child } from "./dom.js" */

/** Dialogs opens modal dialogs. The browser keeps the focus inside one, and returns it afterwards. */
export class Dialogs {
  #parent;
  #words;

  /**
   * @param {Element} parent
   * @param {import("./words.js").Words} words
   */
  constructor(parent, words) {
    this.#parent = parent;
    this.#words = words;
  }

  /**
   * @param {string} name Its class.
   * @param {string} title
   * @param {Child[]} body
   * @returns {HTMLDialogElement}
   */
  open(name, title, ...body) {
    const close = h(
      "button",
      { type: "button", class: "button square quiet", "aria-label": this.#words.say("close") },
      icon("close"),
    );
    // A modal dialog hides the page's root from the accessibility tree, so it carries the marker itself.
    const content = h(
      "div",
      { role: "region", "aria-label": MARKER },
      h("header", {}, h("h2", {}, title), close),
      ...body,
    );
    const dialog = h("dialog", { class: name, "aria-label": title, closedby: "any" }, content);
    dialog.addEventListener("close", () => dialog.remove());
    close.addEventListener("click", () => dialog.close());
    this.#parent.append(dialog);
    dialog.showModal();
    return dialog;
  }

  /**
   * Asks before something that cannot be undone.
   * @param {string} question
   * @param {string} consequence
   * @param {string} verb
   * @returns {Promise<boolean>}
   */
  confirm(question, consequence, verb) {
    const cancel = button(this.#words.say("cancel"), () => dialog.close());
    const agree = button(verb, () => dialog.close("yes"), "danger");
    const dialog = this.open("confirm", question, h("p", {}, consequence), h("footer", {}, cancel, agree));
    cancel.focus();
    return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes")));
  }
}
