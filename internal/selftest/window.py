"""The self-test's window in GTK 3. Arguments: title, colour, side, field name, button name."""

import json
import sys

import gi

title, colour, side, field_name, button_name = sys.argv[1:]
sys.argv = ["selftest"]  # GTK names the app after this when it is imported.
gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk

state = {"presses": 0, "text": ""}


def tell(**changes):
    state.update(changes)
    print(json.dumps(state), flush=True)


window = Gtk.Window(title=title, default_width=int(side), default_height=int(side))
style = Gtk.CssProvider()
style.load_from_data(f"label {{ background: {colour}; }}".encode())
mark = Gtk.Label()
mark.get_style_context().add_provider(style, Gtk.STYLE_PROVIDER_PRIORITY_USER)
field = Gtk.Entry()
field.get_accessible().set_name(field_name)
field.connect("changed", lambda _: tell(text=field.get_text()))
button = Gtk.Button(label=button_name)
button.connect("clicked", lambda _: tell(presses=state["presses"] + 1))
bands = Gtk.Box(orientation=Gtk.Orientation.VERTICAL, homogeneous=True)
for band in (mark, field, button):
    bands.add(band)
window.add(bands)
window.move(80, 80)
window.connect("map-event", lambda *_: tell())
window.show_all()
GLib.io_add_watch(0, GLib.PRIORITY_DEFAULT, GLib.IO_HUP, lambda *_: Gtk.main_quit())
Gtk.main()
