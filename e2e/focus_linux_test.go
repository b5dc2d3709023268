package e2e

import (
	"testing"

	"deskhand/internal/desktop"
	"deskhand/internal/testdesk"
)

// longForm scrolls to the password at its end, or with an argument stays at its top.
const longForm = `import gi, sys
gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk
rows, pane, window = Gtk.ListBox(), Gtk.ScrolledWindow(), Gtk.Window(title="Long form", default_width=300, default_height=200)
for n in range(150):
    rows.add(Gtk.Label(label=f"Row {n}."))
secret = Gtk.Entry(visibility=False)
rows.add(secret)
pane.add(rows)
window.add(pane)
window.show_all()
secret.grab_focus()
bar = pane.get_vadjustment()
GLib.timeout_add(50, lambda: bar.set_value(0 if sys.argv[1:] else bar.get_upper()) or True)
Gtk.main()
`

func TestALongScrolledFormIsReadAndItsPasswordTakesNoKeys(t *testing.T) {
	desk := testdesk.Start(t)
	script, agent := desk.File("form.py", longForm), desk.Deskhand().Connect()
	for showing, args := range map[string][]string{"Row 149.": {script}, "Row 1.": {script, "top"}} {
		form := desk.Launch("/usr/bin/python3", args...)
		form.Activate()
		agent.Read(form.ID, showing)
		agent.Read(form.ID, " focused")
		says(t, agent.Refused(desktop.Protected, "type_text", on(form.ID, "text", "a")), "password")
		form.Kill()
	}
}
