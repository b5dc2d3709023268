"""A grid and a table of GTK 4. The title names what was last selected."""

import gi

gi.require_version("Gtk", "4.0")
from gi.repository import GLib, Gtk


class NameCell(Gtk.Box):
    __gtype_name__ = "ViewsNameCell"


def parts(kind):
    model = Gtk.SingleSelection(model=Gtk.StringList.new([f"{kind} {i}" for i in range(300)]))
    model.connect("selection-changed", lambda *_: window.set_title(f"Views: {model.get_selected_item().get_string()}."))

    def bind(_, item):
        item.set_child(NameCell())
        item.get_child().append(Gtk.Label(label=item.get_item().get_string()))

    factory = Gtk.SignalListItemFactory()
    factory.connect("bind", bind)
    return model, factory


Gtk.init()
window = Gtk.Window(title="Views", default_width=600, default_height=200)
model, factory = parts("tile")
grid = Gtk.GridView(model=model, factory=factory, max_columns=3)
model, factory = parts("entry")
table = Gtk.ColumnView(model=model)
table.append_column(Gtk.ColumnViewColumn(title="Name", factory=factory, expand=True))
box = Gtk.Box(homogeneous=True)
for view in grid, table:
    box.append(Gtk.ScrolledWindow(child=view))
window.set_child(box)
window.present()
GLib.MainLoop().run()
