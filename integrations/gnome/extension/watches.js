// Tells each caller of the changes that it has asked for, and of nothing else.

import Clutter from "gi://Clutter";
import Gio from "gi://Gio";
import Meta from "gi://Meta";
import Shell from "gi://Shell";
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
export function watchList(tell) {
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
export function watchWindow(id, tell) {
  const actor = find(id).get_compositor_private();
  const holder = {};
  const sleep = keepAwake(actor);
  actor.connectObject("damaged", tell, holder);
  return () => {
    actor.disconnectObject(holder);
    sleep();
  };
}

/**
 * Listens for a chord that the window manager has, as it has deskhand's default, and leaves it its own effect.
 * @param {string} chord @param {() => void} tell
 */
function overhear(chord, tell) {
  const parts = (/** @type {string} */ text) => text.toLowerCase().split(/[<>]+/).sort().join();
  const all = new Gio.Settings({ schema_id: "org.gnome.desktop.wm.keybindings" });
  const name = all.settings_schema
    .list_keys()
    .find((/** @type {string} */ key) => all.get_strv(key).map(parts).join() === parts(chord));
  if (!name) return null;
  const link = global.window_manager.connect("filter-keybinding", (/** @type {any[]} */ ...[, binding]) => {
    if (binding.get_name() === name) tell();
    return false;
  });
  return () => global.window_manager.disconnect(link);
}

/** @param {string} chord @param {() => void} tell @returns {(() => void) | null} what ends the watch, or null if the chord is taken */
export function watchChord(chord, tell) {
  const action = global.display.grab_accelerator(chord, Meta.KeyBindingFlags.NON_MASKABLE);
  if (action === Meta.KeyBindingAction.NONE) return overhear(chord, tell);
  const name = Meta.external_binding_name_for_action(action);
  Main.wm.allowKeybinding(name, Shell.ActionMode.ALL);
  const link = global.display.connect("accelerator-activated", (/** @type {any[]} */ ...[, pressed]) => {
    if (pressed === action) tell();
  });
  return () => {
    global.display.disconnect(link);
    global.display.ungrab_accelerator(action);
    Main.wm.allowKeybinding(name, Shell.ActionMode.NONE);
  };
}

export class Watches {
  /** @type {Map<string, () => void>} by caller and subject */
  #stops = new Map();

  /** Reports whether it began. @param {string} caller @param {string} id its subject @param {() => (() => void) | null} begin */
  start(caller, id, begin) {
    this.stop(caller, id);
    const stop = begin();
    if (!stop) return false;
    const vanishing = Gio.DBus.session.watch_name(caller, 0, null, () => this.stop(caller, id));
    this.#stops.set(`${caller} ${id}`, () => {
      Gio.DBus.session.unwatch_name(vanishing);
      stop();
    });
    return true;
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
