// Runs inside KWin 5.27 or 6. A script can call D-Bus but not be called, so this one
// keeps asking deskhand for its next order. It stops for good when deskhand is gone.

/* global workspace, callDBus, DESKHAND */

/** @typedef {any} Client A KWin window. */

const plasma6 = typeof workspace.windowList === "function";

/** @param {string} method @param {...unknown} args */
const call = (method, ...args) => callDBus(DESKHAND, "/deskhand", "deskhand.KWin", method, ...args);

/** @param {{x: number, y: number, width: number, height: number}} r */
const box = (r) => ({ x: r.x, y: r.y, width: r.width, height: r.height });

/** @param {Client} window */
const idOf = (window) => (window ? String(window.internalId) : "");

/** @returns {Client[]} from back to front */
function all() {
  /** @type {Client[]} */
  const windows = Array.from(plasma6 ? workspace.windowList() : workspace.clientList());
  return windows.filter((w) => !w.deleted && !w.hidden && !w.outline).sort((a, b) => a.stackingOrder - b.stackingOrder);
}

/** @param {Client} w */
function isHere(w) {
  const onDesktop = plasma6
    ? Array.from(w.desktops).includes(workspace.currentDesktop)
    : w.desktop === workspace.currentDesktop;
  const activities = Array.from(w.activities || []);
  return (w.onAllDesktops || onDesktop) && (activities.length === 0 || activities.includes(workspace.currentActivity));
}

/** @param {Client} w */
function describe(w) {
  const frame = w.frameGeometry;
  const popup = w.popupWindow || w.tooltip || w.dndIcon;
  return {
    id: idOf(w),
    pid: Math.max(w.pid, 0),
    appId: String(w.resourceClass),
    title: w.caption,
    // KWin 5 does not tell it. A title bar lies outside the buffer, and a shadow outside the frame.
    area: box(w.clientGeometry || (w.bufferGeometry.height < frame.height ? w.bufferGeometry : frame)),
    outer: box(frame),
    surface: box(w.bufferGeometry),
    popup,
    shell: w.specialWindow && !w.toolbar && !w.splash,
    dialog: w.dialog,
    modal: w.modal,
    owner: idOf(w.transientFor),
    active: w.active,
    minimized: w.minimized,
    otherSpace: !popup && !isHere(w),
    x11: plasma6 ? !/^KWin::(Xdg|LayerShell|Internal|InputPanel)/.test(String(w)) : w.windowId > 0,
    // Of an X11 window with a title bar, only the X server tells the rest.
    framed: plasma6 || w.noBorder ? 0 : w.windowId,
  };
}

function outputs() {
  if (plasma6)
    return Array.from(workspace.screens, (/** @type {any} */ s) => ({
      area: box(s.geometry),
      scale: s.devicePixelRatio,
    }));
  const screenArea = 7;
  return Array.from({ length: workspace.numScreens }, (_, i) => ({
    area: box(workspace.clientArea(screenArea, i, workspace.currentDesktop)),
  }));
}

/** @type {Map<string, () => void>} what ends the watch of a window, or with "" that of the list */
const watches = new Map();

/** @param {string} id */
function watch(id) {
  /** @type {[any, Function][]} */
  const links = [];
  /** @param {any} signal @param {Function} handler */
  const link = (signal, handler) => {
    signal.connect(handler);
    links.push([signal, handler]);
  };
  // One report is under way at a time, so none follows once deskhand is gone.
  let busy = false;
  let again = false;
  const tell = () => {
    again = busy;
    if (busy) return;
    busy = true;
    call("Changed", id, () => {
      busy = false;
      if (again) tell();
    });
  };
  const follow = (/** @type {Client} */ w) =>
    [w.captionChanged, w.minimizedChanged, w.frameGeometryChanged].forEach((s) => link(s, tell));
  if (id) {
    all()
      .filter((w) => idOf(w) === id)
      .forEach((w) => link(w.damaged, tell));
  } else {
    const prefix = plasma6 ? "window" : "client";
    ["Added", "Removed", "Activated"].forEach((change) => link(workspace[prefix + change], tell));
    link(workspace.currentDesktopChanged, tell);
    link(workspace[prefix + "Added"], follow);
    all().forEach(follow);
  }
  watches.set(id, () =>
    links.forEach(([signal, handler]) => {
      try {
        signal.disconnect(handler);
      } catch (error) {
        void error; // Its window has closed.
      }
    }),
  );
}

/** @type {Record<string, (id: string) => unknown>} */
const orders = {
  wait: () => null,
  scene: () => ({
    windows: all().map(describe),
    outputs: outputs(),
    pointer: { x: workspace.cursorPos.x, y: workspace.cursorPos.y },
  }),
  focused: () => idOf(plasma6 ? workspace.activeWindow : workspace.activeClient),
  activate(id) {
    const window = all().find((w) => idOf(w) === id);
    if (window) workspace[plasma6 ? "activeWindow" : "activeClient"] = window;
  },
  watch,
  unwatch(id) {
    const stop = watches.get(id);
    if (stop) stop();
    watches.delete(id);
  },
};

/** @param {string} result of the last order @param {string} failure */
function next(result, failure) {
  call("Next", result, failure, (/** @type {string} */ order, /** @type {string} */ id) => {
    try {
      const run = orders[order];
      next(JSON.stringify((run && run(id)) || null), "");
    } catch (error) {
      next("", String(error));
    }
  });
}

next("", "");
