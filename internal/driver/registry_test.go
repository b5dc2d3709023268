package driver_test

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/desktoptest"
	"deskhand/internal/driver"
)

func TestIndexIsTheSameAcrossReadsClientsAndKindsOfRead(t *testing.T) {
	onDesk(t, func(d *desk) {
		d.add(desktoptest.Node(desktop.Row, "", desktoptest.Node(desktop.Cell, "Ada"), desktoptest.Node(desktop.Button, "Delete")))
		first := d.indexed("Delete")
		d.form.Edit("", func(e *desktop.Element) {
			e.Children = slices.Insert(e.Children, 0, desktoptest.Node(desktop.Button, "New"))
		})
		d.form.Edit("Delete", func(e *desktop.Element) { e.State, e.Value = e.State|desktop.Checked, "on" })
		d.client = &driver.Client{}
		for _, look := range []driver.Look{{Tree: true}, {Tree: true, Query: "delete"}, {Tree: true, Root: first.Index}, {Tree: true}} {
			lines := d.observe(look).Lines
			if i := slices.IndexFunc(lines, labelled("Delete")); i < 0 || lines[i].Index != first.Index {
				t.Errorf("%+v gave %+v, and the index was %d", look, lines, first.Index)
			}
		}
	})
}

func TestStaleIndexNeverReachesANeighbour(t *testing.T) {
	for name, change := range map[string]func(*desk){
		"relabelled":   func(d *desk) { d.form.Edit("Delete", func(e *desktop.Element) { e.Name = "Delete all" }) },
		"another role": func(d *desk) { d.form.Edit("Delete", func(e *desktop.Element) { e.Role = desktop.Link }) },
		"recycled row": func(d *desk) { d.form.Edit("Ada", func(e *desktop.Element) { e.Name = "Bob" }) },
		"replaced by its twin": func(d *desk) {
			d.form.Remove("Delete")
			d.add(desktoptest.Node(desktop.Button, "Delete"))
		},
		"the daemon restarted": func(d *desk) {
			d.restart()
			d.indexed("Delete")
		},
		"the desktop was lost": func(d *desk) {
			d.fake.Disconnect()
			d.indexed("Delete")
		},
		"of another window": func(d *desk) { d.form = d.person },
	} {
		for _, watched := range []bool{true, false} {
			t.Run(fmt.Sprint(name, " ", watched), func(t *testing.T) {
				onDesk(t, func(d *desk) {
					if !watched {
						d.reduce = func(b *desktop.Backend) { b.Watchers = nil }
					}
					d.add(desktoptest.Node(desktop.Row, "", desktoptest.Node(desktop.Cell, "Ada"), desktoptest.Node(desktop.Button, "Delete")))
					button := d.indexed("Delete")
					change(d)
					if d.refused(d.try(button, click), desktop.StaleElement); d.fake.Sent() > 0 {
						t.Errorf("the form got %q", d.form.Log())
					}
				})
			})
		}
	}
}

func TestIndexOutlivesAMoveButNotItsWindow(t *testing.T) {
	onDesk(t, func(d *desk) {
		button := d.indexed("Press")
		d.form.Update(func(w *desktop.Window) { w.Bounds.Min.X, w.Bounds.Max.X = 7, 1000 })
		d.act(button, click, driver.Changed)
		d.form.Close()
		d.refused(d.try(button, click), desktop.WindowGone)
		d.got("press Press", 1)
	})
}

// Whatever the app and the daemon do, an index stands for one object under one
// name, and a click on it presses that object or nothing.
func TestIndexIsNeverReused(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rapid.SyncTest(t, func(t *rapid.T) {
			type meaning struct {
				ref  desktop.Ref
				name string
			}
			d, name := newDesk(t), rapid.SampledFrom([]string{"A", "B", "C"})
			meanings, given := map[int]meaning{}, []int{}
			var refs []string
			alive := func(t *rapid.T) string {
				if len(refs) == 0 {
					t.Skip()
				}
				return rapid.SampledFrom(refs).Draw(t, "ref")
			}
			t.Repeat(map[string]func(*rapid.T){
				"add": func(t *rapid.T) {
					e := desktoptest.Node(desktop.Checkbox, name.Draw(t, "name"))
					d.add(e)
					refs = append(refs, string(e.Ref))
				},
				"rename": func(t *rapid.T) {
					ref, to := alive(t), name.Draw(t, "name")
					d.form.Edit(ref, func(e *desktop.Element) { e.Name = to })
				},
				"remove": func(t *rapid.T) {
					ref := alive(t)
					d.form.Remove(ref)
					refs = slices.DeleteFunc(refs, func(r string) bool { return r == ref })
				},
				"restart": func(*rapid.T) { d.restart() },
				"read": func(t *rapid.T) {
					for _, l := range d.observe(driver.Look{Tree: true}).Lines {
						if was, known := meanings[l.Index]; known && was != (meaning{l.Ref, l.Name}) {
							t.Fatalf("index %d was %v and is %+v", l.Index, was, l.Element)
						} else if !known && slices.Contains(refs, string(l.Ref)) {
							meanings[l.Index], given = meaning{l.Ref, l.Name}, append(given, l.Index)
						}
					}
				},
				"click": func(t *rapid.T) {
					alive(t)
					if len(given) == 0 {
						t.Skip()
					}
					index := rapid.SampledFrom(given).Draw(t, "index")
					states := map[string]desktop.State{}
					for _, ref := range refs {
						states[ref] = d.form.Element(ref).State
					}
					err := d.try(driver.Locator{Index: index}, click)
					if err != nil {
						d.refused(err, desktop.StaleElement)
					}
					for _, ref := range refs {
						e := d.form.Element(ref)
						if pressed := (e.State ^ states[ref]).Has(desktop.Checked); pressed != (err == nil && meanings[index] == meaning{e.Ref, e.Name}) {
							t.Fatalf("a click on %v gave %v and left %+v", meanings[index], err, e)
						}
					}
				},
			})
		})
	})
}
