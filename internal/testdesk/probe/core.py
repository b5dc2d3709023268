"""What the probes of all toolkits share: the log, the commands and the content."""

import json
import os
import sys
import traceback

DIALOG = "Probe dialog"
COLOURS = ["Red", "Green", "Blue"]
MENUS = {"File": {"New": None, "Recent": {"First": None, "Second": None}}, "Edit": {"Mark": None}}
CONTEXT_MENU = {"Alpha": None, "Beta": None}
CANVAS = (240, 100)
DOT = (170, 24, 12, 12)
KEYS = {
    "control": "ctrl", "control_l": "ctrl", "control_r": "ctrl", "shift_l": "shift", "shift_r": "shift",
    "alt_l": "alt", "alt_r": "alt", "super_l": "meta", "super_r": "meta", "meta_l": "meta",
    "page_up": "pageup", "page_down": "pagedown", "iso_left_tab": "tab", "backtab": "tab", " ": "space",
}

windows = {}
pending = b""


def emit(**message):
    sys.stdout.write(json.dumps(message) + "\n")
    sys.stdout.flush()


def canvas_pixels():
    """Returns the canvas as RGB bytes."""
    x, y, w, h = DOT
    white, red = b"\xff\xff\xff", b"\xff\x00\x00"
    dotted = white * x + red * w + white * (CANVAS[0] - x - w)
    return b"".join(dotted if y <= row < y + h else white * CANVAS[0] for row in range(CANVAS[1]))


def mods(*held):
    """Names the modifiers, given whether ctrl, alt, shift and meta are down."""
    return "+".join(name for name, down in zip(("ctrl", "alt", "shift", "meta"), held) if down)


def direction(dx, dy):
    if abs(dx) > abs(dy):
        return "right" if dx > 0 else "left"
    return "down" if dy > 0 else "up"


class Window:
    """A probe's window. A toolkit adds area, scale, value, focused and the commands."""

    def __init__(self, name, rows):
        self.name, self.rows = name, rows
        self.widgets = {}
        self.presses = 0
        self.dialog = None
        self.painted = self.quiet = False
        windows[name] = self

    def log(self, kind, widget="", value="", **more):
        if not self.quiet:
            text = json.dumps(value) if not isinstance(value, str) else value
            emit(kind=kind, window=self.name, widget=widget, value=text, **more)

    def changed(self, widget):
        self.log("change", widget, self.value(widget))

    def clicked(self, widget):
        self.log("click", widget)
        if widget == "button":
            self.presses += 1
            self.set_text("status", f"Presses: {self.presses}")
        elif widget == "open":
            self.open_dialog()

    def key(self, kind, character, name, held):
        value = character if character.isprintable() and character else name.lower()
        self.log(kind, "", KEYS.get(value, value), mods=held)

    def pointer(self, kind, at, held, button=0, value=""):
        """Logs a pointer event at a point of the window, or at None in a menu or dialog."""
        for widget, (x, y, w, h) in reversed(self.areas().items() if at else []):
            if x <= at[0] < x + w and y <= at[1] < y + h:
                return self.log(kind, widget, value, mods=held, button=button, x=int(at[0] - x), y=int(at[1] - y))
        return self.log(kind, "", value, mods=held, button=button)

    def areas(self):
        areas = {name: self.area(widget) for name, widget in self.widgets.items()}
        if "canvas" in areas:
            areas["dot"] = (areas["canvas"][0] + DOT[0], areas["canvas"][1] + DOT[1], *DOT[2:])
        return areas

    def state(self):
        valued = ("name", "notes", "password", "show", "check", "combo", "slider", "list")
        state = {name: self.value(name) for name in valued if name in self.widgets}
        return state | {
            "scroll": self.value("scroll") if "list" in self.widgets else 0,
            "presses": self.presses,
            "dialog": self.dialog is not None,
            "ready": self.painted,
            "focus": next((name for name, widget in self.widgets.items() if self.focused(widget)), ""),
            "widgets": {name: [n * self.scale() for n in area] for name, area in self.areas().items()},
        }

    def second(self, _, title):
        type(self)("second", title, self.rows)

    def remove(self, widget, _):
        self.destroy(self.widgets.pop(widget))


def read_commands():
    """Carries out the commands that wait on standard input."""
    global pending
    data = os.read(0, 1 << 20)
    if not data:
        os._exit(0)
    *lines, pending = (pending + data).split(b"\n")
    for command in map(json.loads, lines):
        window = windows[command["window"]]
        try:
            window.quiet = True
            if command["op"] != "state":
                getattr(window, command["op"])(command["widget"], command["text"])
            emit(kind="reply", state=window.state())
        except Exception:
            emit(kind="reply", error=traceback.format_exc())
        finally:
            window.quiet = False
    return True
