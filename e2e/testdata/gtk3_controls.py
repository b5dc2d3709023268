"""Controls of GTK 3 that are made of others. The title tells of the last change."""

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gtk

window = Gtk.Window(title="Controls")
box = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
window.add(box)


def tell(text):
    window.set_title(f"Controls: {text}.")


def ticks(names, own_column):
    store = Gtk.ListStore(bool, str)
    for i, name in enumerate(names):
        store.append([i == 0, name])

    def toggled(_, row):
        store[row][0] = not store[row][0]
        tell(f"{store[row][1]} {store[row][0]}")

    view = Gtk.TreeView(model=store, headers_visible=False)
    tick, text = Gtk.CellRendererToggle(), Gtk.CellRendererText()
    tick.connect("toggled", toggled)
    column = Gtk.TreeViewColumn("On", tick, active=0)
    view.append_column(column)
    if own_column:
        view.append_column(Gtk.TreeViewColumn("Name", text, text=1))
    else:
        column.pack_start(text, True)
        column.add_attribute(text, "text", 1)
    box.add(view)


ticks(["Backups", "Media"], True)
ticks(["Apples", "Pears"], False)

combo = Gtk.ComboBoxText.new_with_entry()
combo.append_text("Earlier")
combo.get_accessible().set_name("Search for")
combo.connect("changed", lambda _: tell(f"{combo.get_active_text()} {combo.get_active()}"))
box.add(combo)

expander = Gtk.Expander(label="More")
expander.add(Gtk.Button(label="Deep"))
expander.connect("notify::expanded", lambda *_: tell("expanded"))
box.add(expander)

notebook = Gtk.Notebook(scrollable=True)
for i in range(12):
    notebook.append_page(Gtk.Label(label=f"Content {i}"), Gtk.Label(label=f"Page number {i}"))
notebook.append_page(Gtk.Label(no_show_all=True), Gtk.Label(label="Hidden page"))
box.add(notebook)

panel = Gtk.Box()
about = Gtk.ModelButton(text="About")
about.connect("clicked", lambda _: tell("about"))
panel.add(about)
panel.show_all()
box.add(Gtk.MenuButton(popover=Gtk.Popover(child=panel)))

window.set_default_size(320, 480)
window.show_all()
notebook.connect("switch-page", lambda _, __, i: tell(f"page {i}"))
Gtk.main()
