// An Electron app around the page at its last argument, with a menu bar of its own.
// With PROBE_SPLASH set, a splash screen comes first and goes after that many
// milliseconds, or once it is clicked.
import { once } from "node:events";
import process from "node:process";
import { setTimeout } from "node:timers/promises";

import { app, BrowserWindow, Menu } from "electron";

const page = process.argv.at(-1);

/**
 * item returns a menu's command, which tells the probe's log when it is chosen.
 * @param {string} label
 * @param {string} [accelerator]
 */
const item = (label, accelerator) => ({
  label,
  accelerator,
  click: () => fetch(new URL("/log", page), { method: "POST", body: JSON.stringify({ kind: "menu", window: "main", value: label }) }),
});

async function start() {
  Menu.setApplicationMenu(
    Menu.buildFromTemplate([
      { label: "File", submenu: [item("New", "Ctrl+N"), { label: "Recent", submenu: [item("First"), item("Second")] }] },
      { label: "Edit", submenu: [item("Mark", "F9")] },
    ]),
  );
  if (process.env.PROBE_SPLASH) {
    const splash = new BrowserWindow({ width: 300, height: 200, frame: false });
    await splash.loadURL("data:text/html,<title>Splash</title><button onclick='setTimeout(() => window.close(), 300)'>Start</button>");
    await Promise.race([once(splash, "closed"), setTimeout(Number(process.env.PROBE_SPLASH))]);
    if (!splash.isDestroyed()) splash.close();
  }
  await new BrowserWindow({ x: 40, y: 40, width: 1100, height: 800 }).loadURL(page);
}

app.on("window-all-closed", () => {}); // The app outlives its splash screen.
app.whenReady().then(start);
