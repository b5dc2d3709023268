// Tells each caller of the changes that it has asked for, and of nothing else.

import Clutter from "gi://Clutter";
import Gio from "gi://Gio";
import * as Main from "resource:///org/gnome/shell/ui/main.js";

import { find } from "./windows.js";

/**
 * Keeps a window drawing while it is covered, as a clone of it does.
 * @param {any} actor
 * @returns {() => void} what ends that
 */
export function keepAwake(actor) {
  const clone = new Clutter.Clone({ source: actor, opacity: 0, width: 1, height: 1 });
  Main.uiGroup.add_child(clone);
  return () => clone.destroy();
}

/** @param {() => void} tell @returns {() => void} what ends the watch */
function watchList(tell) {
  const holder = {};
  const follow = (/** @type {any} */ window) => {
    for (const signal of ["notify::title", "notify::minimized", "size-changed", "shown", "unmanaged"]) {
      window.connectObject(signal, tell, holder);
    }
  };
  const windows = () => global.display.list_all_windows();
  windows().forEach(follow);
  global.display.connectObject("notify::focus-window", tell, "restacked", tell, holder);
  global.display.connectObject(
    "window-created",
    (/** @type {any} */ _, /** @type {any} */ window) => follow(window),
    holder,
  );
  Main.overview.connectObject("hidden", tell, holder);
  return () => [global.display, Main.overview, ...windows()].forEach((object) => object.disconnectObject(holder));
}

/** @param {string} id @param {() => void} tell @returns {() => void} what ends the watch */
function watchWindow(id, tell) {
  const actor = find(id).get_compositor_private();
  const holder = {};
  const sleep = keepAwake(actor);
  actor.connectObject("damaged", tell, holder);
  return () => {
    actor.disconnectObject(holder);
    sleep();
  };
}

export class Watches {
  /** @type {Map<string, () => void>} by caller and window */
  #stops = new Map();

  /** @param {string} caller @param {string} id a window, or "" for the list @param {() => void} tell */
  start(caller, id, tell) {
    this.stop(caller, id);
    const stop = id ? watchWindow(id, tell) : watchList(tell);
    const vanishing = Gio.DBus.session.watch_name(caller, 0, null, () => this.stop(caller, id));
    this.#stops.set(`${caller} ${id}`, () => {
      Gio.DBus.session.unwatch_name(vanishing);
      stop();
    });
  }

  /** @param {string} caller @param {string} id */
  stop(caller, id) {
    this.#stops.get(`${caller} ${id}`)?.();
    this.#stops.delete(`${caller} ${id}`);
  }

  stopAll() {
    this.#stops.forEach((stop) => stop());
    this.#stops.clear();
  }
}
