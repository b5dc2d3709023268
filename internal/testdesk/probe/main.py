"""Starts a probe: main.py TOOLKIT KIND TITLE ROWS, where KIND is form, pad, cover, intruder or neighbour."""

import sys

toolkit, kind, title, rows = sys.argv[1:]
if toolkit.startswith("gtk"):
    import gi

    gi.require_version("Gtk", toolkit[3] + ".0")
    gi.require_version("Gdk", toolkit[3] + ".0")
    import on_gtk as ui
else:
    import on_qt as ui
ui.run(kind, title, int(rows))
