"""A form of ten fields that asks before it saves, and then shows their values as its title."""

import sys

FIELDS = [f"Field {letter}" for letter in "ABCDEFGHIJ"]


def gtk():
    import gi

    gi.require_version("Gtk", "3.0")
    from gi.repository import Gtk

    window, grid, entries = Gtk.Window(title="Order form"), Gtk.Grid(), []
    for row, name in enumerate(FIELDS):
        entries.append(Gtk.Entry())
        entries[-1].get_accessible().set_name(name)
        grid.attach(Gtk.Label(label=name), 0, row, 1, 1)
        grid.attach(entries[-1], 1, row, 1, 1)

    def answered(dialog, _):
        dialog.destroy()
        window.set_title("Saved " + " ".join(e.get_text() for e in entries))

    def ask(_):
        dialog = Gtk.MessageDialog(transient_for=window, modal=True, title="Order dialog", text="Send this order?")
        dialog.add_button("Confirm", Gtk.ResponseType.OK)
        dialog.connect("response", answered)
        dialog.show()

    submit = Gtk.Button(label="Submit")
    submit.connect("clicked", ask)
    grid.attach(submit, 1, len(FIELDS), 1, 1)
    window.add(grid)
    window.show_all()
    Gtk.main()


def qt():
    from PyQt6 import QtWidgets as W

    app, window, entries = W.QApplication([]), W.QWidget(), []
    window.setWindowTitle("Order form")
    layout = W.QFormLayout(window)
    for name in FIELDS:
        entries.append(W.QLineEdit(accessibleName=name))
        layout.addRow(name, entries[-1])
    dialog = W.QMessageBox(window, windowTitle="Order dialog", text="Send this order?")
    dialog.addButton("Confirm", W.QMessageBox.ButtonRole.AcceptRole)
    dialog.finished.connect(lambda _: window.setWindowTitle("Saved " + " ".join(e.text() for e in entries)))
    layout.addRow(W.QPushButton("Submit", clicked=dialog.open))
    window.show()
    app.exec()


{"gtk3": gtk, "qt6": qt}[sys.argv[1]]()
