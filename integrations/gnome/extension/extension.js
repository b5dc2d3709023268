// The D-Bus object through which deskhand asks GNOME Shell what Wayland does not
// tell. It moves the pointer and enters text only while the person has allowed a
// remote desktop session.

import Clutter from "gi://Clutter";
import Gio from "gi://Gio";
import GLib from "gi://GLib";
import Meta from "gi://Meta";
import { Extension } from "resource:///org/gnome/shell/extensions/extension.js";
import * as Main from "resource:///org/gnome/shell/ui/main.js";

import { keepAwake, watchChord, Watches, watchList, watchWindow } from "./watches.js";
import * as windows from "./windows.js";

const PATH = "/org/gnome/Shell/Extensions/Deskhand";
const NAME = "org.gnome.Shell.Extensions.Deskhand";

/** The longest that a covered window gets to draw itself anew, in milliseconds. */
const REDRAW = 150;

const SHORTCUT_SCHEMAS = [
  "org.gnome.desktop.wm.keybindings",
  "org.gnome.mutter.keybindings",
  "org.gnome.mutter.wayland.keybindings",
  "org.gnome.shell.keybindings",
  "org.gnome.settings-daemon.plugins.media-keys",
];

/** The types of each method's arguments and results. @type {Record<string, [string[], string[]]>} */
const METHODS = {
  Scene: [[], ["s"]],
  Focused: [[], ["s"]],
  WindowAt: [["i", "i"], ["s"]],
  Activate: [["s"], []],
  Picture: [
    ["s", "b"],
    ["ay", "ai"],
  ],
  Watch: [["s", "b"], []],
  Grab: [["s", "b"], ["b"]],
  Shortcuts: [[], ["as"]],
  Fillings: [[], ["au"]],
  Idle: [[], ["t"]],
  Expect: [[], []],
  Arrived: [["u"], ["b"]],
  Warp: [["i", "i"], []],
  Commit: [["s", "s"], ["b"]],
};

function interfaceXML() {
  /** @param {string[]} types @param {string} direction */
  const args = (types, direction) => types.map((type) => `<arg type="${type}" direction="${direction}"/>`).join("");
  const methods = Object.entries(METHODS).map(
    ([name, [from, to]]) => `<method name="${name}">${args(from, "in")}${args(to, "out")}</method>`,
  );
  const signals = ["Changed", "Pressed"].map((name) => `<signal name="${name}"><arg type="s"/></signal>`);
  return `<node><interface name="${NAME}">${[...methods, ...signals].join("")}</interface></node>`;
}

/** Reports whether a promise settles in time. @param {number} ms @param {Promise<unknown>} promise @returns {Promise<boolean>} */
function within(ms, promise) {
  return new Promise((resolve) => {
    const timer = setTimeout(() => resolve(false), ms);
    promise.then(() => {
      clearTimeout(timer);
      resolve(true);
    });
  });
}

/** @param {string} id @param {string} [path] @returns {any} the settings, or null if their schema is not installed */
function settings(id, path) {
  const schema = Gio.SettingsSchemaSource.get_default().lookup(id, true);
  return schema && new Gio.Settings({ settings_schema: schema, ...(path && { path }) });
}

/** @param {string} caller @param {string} signal @param {string} subject */
function emit(caller, signal, subject) {
  Gio.DBus.session.emit_signal(caller, PATH, NAME, signal, new GLib.Variant("(s)", [subject]));
}

class Service {
  #watches = new Watches();
  /** @type {Set<unknown>} */
  #sessions = new Set();
  /** The count of each selection's last filling, or 0 while it is empty. */
  #fillings = new Map(
    [Meta.SelectionType.SELECTION_CLIPBOARD, Meta.SelectionType.SELECTION_PRIMARY].map((type) => [type, 1]),
  );
  #count = 1;
  /** @type {Promise<unknown>} */
  #arrival = Promise.resolve();

  constructor() {
    const selection = global.display.get_selection();
    for (const type of this.#fillings.keys()) {
      if (selection.get_mimetypes(type).length === 0) this.#fillings.set(type, 0);
    }
    selection.connectObject(
      "owner-changed",
      (/** @type {any[]} */ ...[, type, source]) => {
        if (this.#fillings.has(type)) this.#fillings.set(type, source ? ++this.#count : 0);
      },
      this,
    );
    global.backend.get_remote_access_controller()?.connectObject(
      "new-handle",
      (/** @type {any[]} */ ...[, handle]) => {
        if (handle.is_recording) return;
        this.#sessions.add(handle);
        handle.connect("stopped", () => this.#sessions.delete(handle));
      },
      this,
    );
  }

  destroy() {
    this.#watches.stopAll();
    global.display.get_selection().disconnectObject(this);
    global.backend.get_remote_access_controller()?.disconnectObject(this);
  }

  #requireSession() {
    if (this.#sessions.size === 0) throw new Error("no remote desktop session is allowed");
  }

  Scene() {
    return [JSON.stringify(windows.scene())];
  }

  Focused() {
    return [windows.focused()];
  }

  /** @param {number} x @param {number} y */
  WindowAt(x, y) {
    return [windows.windowAt(x, y)];
  }

  /** @param {string} id */
  Activate(id) {
    Main.activateWindow(windows.find(id), global.display.get_current_time_roundtrip());
  }

  /** @param {string} id @param {boolean} wake whether the window may have stopped drawing */
  async Picture(id, wake) {
    if (wake) {
      const actor = windows.find(id).get_compositor_private();
      const holder = {};
      const sleep = keepAwake(actor);
      await within(REDRAW, new Promise((drawn) => actor.connectObject("damaged", drawn, holder)));
      actor.disconnectObject(holder);
      sleep();
    }
    const { png, area } = await windows.picture(windows.find(id));
    return [png, [area.x, area.y, area.width, area.height]];
  }

  /** @param {string} id a window, or "" for the list @param {boolean} on @param {string} caller */
  Watch(id, on, caller) {
    if (!on) return this.#watches.stop(caller, id);
    const tell = () => emit(caller, "Changed", id);
    this.#watches.start(caller, id, () => (id ? watchWindow(id, tell) : watchList(tell)));
  }

  /** Reports whether the chord is now the caller's. @param {string} chord @param {boolean} on @param {string} caller */
  Grab(chord, on, caller) {
    this.#watches.stop(caller, chord);
    return [on && this.#watches.start(caller, chord, () => watchChord(chord, () => emit(caller, "Pressed", chord)))];
  }

  Shortcuts() {
    const found = SHORTCUT_SCHEMAS.map((id) => settings(id))
      .filter(Boolean)
      .flatMap((all) =>
        all.settings_schema.list_keys().flatMap((/** @type {string} */ key) => all.get_value(key).deepUnpack()),
      )
      .filter((value) => typeof value === "string");
    // The person's own shortcuts are listed by their paths.
    const custom = "org.gnome.settings-daemon.plugins.media-keys.custom-keybinding";
    return [
      found.map((value) => (/^\/.+\/$/.test(value) ? (settings(custom, value)?.get_string("binding") ?? "") : value)),
    ];
  }

  Fillings() {
    return [[...this.#fillings.values()]];
  }

  Idle() {
    return [global.backend.get_core_idle_monitor().get_idletime()];
  }

  /** Comes before an input event, since the portal does not tell when one has arrived. */
  Expect() {
    this.#arrival = new Promise((arrived) => global.backend.get_core_idle_monitor().add_user_active_watch(arrived));
  }

  /** @param {number} ms */
  async Arrived(ms) {
    return [await within(ms, this.#arrival)];
  }

  /** @param {number} x @param {number} y */
  Warp(x, y) {
    this.#requireSession();
    (global.stage.context?.get_backend() ?? Clutter.get_default_backend()).get_default_seat().warp_pointer(x, y);
  }

  /** Enters text as an input method does, if a field of that window takes it. @param {string} id @param {string} text */
  Commit(id, text) {
    this.#requireSession();
    if (windows.focused() !== id || !Main.inputMethod.currentFocus) return [false];
    Main.inputMethod.commit(text);
    return [true];
  }
}

export default class Deskhand extends Extension {
  /** @type {() => void} */
  #stop = () => {};

  enable() {
    const service = new Service();
    const handlers = Object.entries(METHODS).map(([name, [, results]]) => [
      `${name}Async`,
      async (/** @type {unknown[]} */ args, /** @type {any} */ call) => {
        try {
          const values = await /** @type {any} */ (service)[name](...args, call.get_sender());
          call.return_value(new GLib.Variant(`(${results.join("")})`, values ?? []));
        } catch (error) {
          call.return_dbus_error(`${NAME}.Error`, String(error));
        }
      },
    ]);
    const object = Gio.DBusExportedObject.wrapJSObject(interfaceXML(), Object.fromEntries(handlers));
    object.export(Gio.DBus.session, PATH);
    this.#stop = () => {
      object.unexport();
      service.destroy();
    };
  }

  disable() {
    this.#stop();
  }
}
