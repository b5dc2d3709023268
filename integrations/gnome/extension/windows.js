// What the shell knows of windows, in the form that deskhand reads.

import Clutter from "gi://Clutter";
import Gio from "gi://Gio";
import Meta from "gi://Meta";
import Shell from "gi://Shell";
import * as Main from "resource:///org/gnome/shell/ui/main.js";

/** @typedef {any} Window A Meta.Window. */
/** @typedef {{x: number, y: number, width: number, height: number}} Box */

const type = Meta.WindowType;
const dialogs = [type.DIALOG, type.MODAL_DIALOG];
const shells = [type.DESKTOP, type.DOCK, type.NOTIFICATION];
const popups = [type.DROPDOWN_MENU, type.POPUP_MENU, type.TOOLTIP, type.COMBO, type.DND, type.OVERRIDE_OTHER];

/** @param {Box} r @returns {Box} */
const box = ({ x, y, width, height }) => ({ x, y, width, height });

/** @param {Window} window */
const idOf = (window) => (window ? String(window.get_id()) : "");

/** @returns {Window[]} from back to front */
const all = () =>
  global
    .get_window_actors()
    .filter((/** @type {any} */ actor) => !actor.is_destroyed())
    .map((/** @type {any} */ actor) => actor.meta_window);

/** @param {string} id @returns {Window} */
export function find(id) {
  const window = all().find((w) => idOf(w) === id);
  if (!window) throw new Error("no such window");
  return window;
}

/** Returns the window that a popup belongs to, or else the window itself. @param {Window} window */
function ownerOf(window) {
  while (window && popups.includes(window.window_type)) window = window.get_transient_for();
  return window;
}

/** Returns the id of the window that keys now reach, or "" while the shell takes them. */
export function focused() {
  const inShell = Main.modalCount > 0 || ![null, global.stage].includes(global.stage.get_key_focus());
  return inShell ? "" : idOf(ownerOf(global.display.focus_window));
}

/** Returns the id of the window that a click at a point would reach. @param {number} x @param {number} y */
export function windowAt(x, y) {
  let actor = global.stage.get_actor_at_pos(Clutter.PickMode.REACTIVE, x, y);
  while (actor && !(actor instanceof Meta.WindowActor)) actor = actor.get_parent();
  return idOf(ownerOf(actor?.meta_window));
}

/** @param {Window} window @param {string} active */
function describe(window, active) {
  const kind = window.window_type;
  const frame = window.get_frame_rect();
  const x11 = window.get_client_type() === Meta.WindowClientType.X11;
  return {
    id: idOf(window),
    pid: Math.max(window.get_pid(), 0),
    appId: window.get_wm_class() ?? "",
    title: window.get_title() ?? "",
    area: box(x11 && window.decorated ? window.frame_rect_to_client_rect(frame) : frame),
    outer: box(frame),
    surface: box(window.get_buffer_rect()),
    popup: popups.includes(kind),
    shell: shells.includes(kind),
    dialog: dialogs.includes(kind),
    modal: kind === type.MODAL_DIALOG,
    owner: idOf(window.get_transient_for()),
    active: idOf(window) === active,
    minimized: window.minimized,
    otherSpace: !window.located_on_workspace(global.workspace_manager.get_active_workspace()),
    x11,
  };
}

export function scene() {
  const { monitors, primaryMonitor } = Main.layoutManager;
  const [x, y] = global.get_pointer();
  const active = focused();
  return {
    windows: all()
      .filter((window) => window.get_frame_rect().width > 0)
      .map((window) => describe(window, active)),
    outputs: [primaryMonitor, ...monitors.filter((/** @type {any} */ m) => m !== primaryMonitor)]
      .filter(Boolean)
      .map((m) => ({ area: box(m), scale: m.geometry_scale })),
    pointer: { x, y },
  };
}

/** Returns a window's own pixels as a PNG, and the area that they span. @param {Window} window */
export async function picture(window) {
  const actor = window.get_compositor_private();
  const area = box(window.get_buffer_rect());
  const texture = actor.paint_to_content(null).get_texture();
  const stream = Gio.MemoryOutputStream.new_resizable();
  // The shell itself has made this function return a promise.
  await Shell.Screenshot.composite_to_stream(texture, 0, 0, -1, -1, 1, null, 0, 0, 1, stream);
  stream.close(null);
  return { png: stream.steal_as_bytes(), area };
}
