package driver_test

import (
	"fmt"
	"maps"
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

// A shuffle is an app and a daemon that do anything. rapid calls its exported methods.
type shuffle struct {
	d        *desk
	refs     []string
	meanings map[int]meaning // of each index that was given
}

type meaning struct {
	ref  desktop.Ref
	name string
}

var anyName = rapid.SampledFrom([]string{"A", "B", "C"})

func pick[T any](t *rapid.T, from []T) T {
	if len(from) == 0 {
		t.Skip()
	}
	return rapid.SampledFrom(from).Draw(t, "choice")
}

func (*shuffle) Check(*rapid.T) {}

func (s *shuffle) Restart(*rapid.T) { s.d.restart() }

func (s *shuffle) Add(t *rapid.T) {
	e := desktoptest.Node(desktop.Checkbox, anyName.Draw(t, "name"))
	s.d.add(e)
	s.refs = append(s.refs, string(e.Ref))
}

func (s *shuffle) Rename(t *rapid.T) {
	ref, to := pick(t, s.refs), anyName.Draw(t, "name")
	s.d.form.Edit(ref, func(e *desktop.Element) { e.Name = to })
}

func (s *shuffle) Remove(t *rapid.T) {
	ref := pick(t, s.refs)
	s.d.form.Remove(ref)
	s.refs = slices.DeleteFunc(s.refs, func(r string) bool { return r == ref })
}

func (s *shuffle) Read(t *rapid.T) {
	for _, l := range s.d.observe(driver.Look{Tree: true}).Lines {
		if was, known := s.meanings[l.Index]; known && was != (meaning{l.Ref, l.Name}) {
			t.Fatalf("index %d was %v and is %+v", l.Index, was, l.Element)
		} else if slices.Contains(s.refs, string(l.Ref)) {
			s.meanings[l.Index] = meaning{l.Ref, l.Name}
		}
	}
}

func (s *shuffle) Click(t *rapid.T) {
	index, states := pick(t, slices.Sorted(maps.Keys(s.meanings))), map[string]desktop.State{}
	for _, ref := range s.refs {
		states[ref] = s.d.form.Element(ref).State
	}
	err := s.d.try(driver.Locator{Index: index}, click)
	if err != nil {
		s.d.refused(err, desktop.StaleElement)
	}
	for _, ref := range s.refs {
		e := s.d.form.Element(ref)
		if pressed := (e.State ^ states[ref]).Has(desktop.Checked); pressed != (err == nil && s.meanings[index] == meaning{e.Ref, e.Name}) {
			t.Fatalf("a click on %v gave %v and left %+v", s.meanings[index], err, e)
		}
	}
}

// An index stands for one object under one name, and a click on it presses that object or nothing.
func TestIndexIsNeverReused(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rapid.SyncTest(t, func(t *rapid.T) {
			t.Repeat(rapid.StateMachineActions(&shuffle{d: newDesk(t), meanings: map[int]meaning{}}))
		})
	})
}
