package config

import (
	"bytes"
	"slices"
	"sync"

	"deskhand/internal/desktop"
	"deskhand/internal/notify"
)

// A Store holds the settings in force. It takes the file as it first finds it.
// From then on an edit that tightens a limit applies at once, and one that
// loosens a limit is pending until the person approves it, since an agent could
// have made it. A Store is safe for concurrent use.
type Store struct {
	path string

	mu       sync.Mutex
	doc      []byte
	err      error    // why the file cannot be used
	written  Settings // what the file last said
	approved Settings // the loosest limits that may be in force
	current  Settings
	seeded   bool // approved is set
	version  int  // counts the changes that subscribers hear of

	changes  notify.Changes
	consents notify.List[Settings]
}

// Open reads the settings in dirs. It creates nothing, and a broken file is
// reported by [Store.Current].
func Open(dirs Dirs) *Store {
	s := &Store{path: dirs.File(), written: Default(), current: Default()}
	s.refresh()
	return s
}

// Path returns the path of the file.
func (s *Store) Path() string { return s.path }

// Current returns the settings in force, whose lists the caller must not
// change. It looks at the file each time, which takes microseconds. While the
// file is broken the error is a bad_settings refusal, and the settings are the
// last good ones with the switch off.
func (s *Store) Current() (settings Settings, err error) {
	s.do(func() { settings, err = s.current, s.err })
	if err != nil {
		settings.Enabled = false
	}
	return settings, err
}

// Pending lists the edits of the file that wait for the person's yes.
func (s *Store) Pending() (changes []Change) {
	s.do(func() { changes = s.pending() })
	return changes
}

// Subscribe calls changed after the settings, the pending edits or the file's
// error have changed. It runs on the goroutine that noticed, so it must be
// quick; it may use the store. Without [Store.Watch], an edit of the file is
// noticed only when the store is next used.
func (s *Store) Subscribe(changed func()) (cancel func()) {
	return s.changes.Add(changed)
}

// OnConsent calls consented with the settings in force after the person has
// changed or approved them here, for other daemons to [Store.Adopt].
func (s *Store) OnConsent(consented func(Settings)) (cancel func()) {
	return s.consents.Add(consented)
}

// Update applies and saves a change that the person made, so it needs no
// approval. change may be called twice, and must not use the store. Pending edits
// of other settings stay pending. Turning the switch off always works, as in
// [Store.TurnOff]; any other change is refused while the file is broken.
func (s *Store) Update(change func(*Settings)) error {
	var off bool
	err := s.consent(func() error {
		next, err := s.changed(change)
		if err != nil {
			return err
		}
		changes := Diff(s.current, next)
		off = !next.Enabled && (len(changes) == 0 || len(changes) == 1 && s.current.Enabled)
		if off {
			return desktop.SwitchedOff // This is no consent to pass on.
		}
		err = s.save(func() (_ []Change, err error) {
			next, err = s.changed(change)
			return Diff(s.current, next), err
		})
		if err == nil {
			s.approve(next)
		}
		return err
	})
	if off {
		return s.TurnOff()
	}
	return err
}

// Approve puts the pending edits in force. seen is what the person was shown:
// if the file has changed since, nothing is approved.
func (s *Store) Approve(seen []Change) error {
	return s.consent(func() error {
		if s.err != nil {
			return s.err
		}
		if !slices.Equal(seen, s.pending()) {
			return desktop.Mismatch.Errorf("%s has changed again. Look at the edits once more", s.path)
		}
		s.approve(s.written)
		return nil
	})
}

// Reject writes the settings in force over the pending edits.
func (s *Store) Reject() (err error) {
	s.do(func() {
		err = s.save(func() ([]Change, error) { return Diff(s.written, s.current), nil })
	})
	return err
}

// Adopt takes the limits that the person approved in another process. They
// never put more in force than the file says.
func (s *Store) Adopt(approved Settings) {
	s.do(func() { s.approve(approved) })
}

// TurnOff turns the switch off and saves that, even in a broken file.
// Subscribers hear first, and the switch stays off if saving fails.
func (s *Store) TurnOff() (err error) {
	s.Halt()
	s.do(func() {
		err = s.rewrite(func() ([]byte, error) {
			if s.err != nil {
				return forceOff(s.doc), nil
			}
			return edit(s.doc, Change{Name: "enabled", To: "false"}), nil
		})
	})
	return err
}

// Halt turns the switch off in this process, without saving.
func (s *Store) Halt() {
	s.do(func() {
		off := s.current
		off.Enabled = false
		if s.seeded {
			s.approve(off)
		}
	})
}

// do runs f on the newest state, and then tells subscribers of any change.
func (s *Store) do(f func()) {
	if s.locked(f) {
		s.changes.Publish()
	}
}

func (s *Store) locked(f func()) (changed bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	before := s.version
	s.refresh()
	f()
	return s.version != before
}

// consent is do for a decision of the person.
func (s *Store) consent(f func() error) (err error) {
	var settings Settings
	var inForce bool
	s.do(func() {
		err = f()
		settings, inForce = s.current, err == nil && s.err == nil
	})
	if inForce {
		s.consents.Publish(settings)
	}
	return err
}

func (s *Store) pending() []Change {
	if s.err != nil {
		return nil
	}
	changes := Diff(s.written.within(s.current), s.written)
	for i, c := range changes {
		f, _ := fieldNamed(c.Name)
		changes[i].From = f.text(s.current)
	}
	return changes
}

// refresh compares content, because two edits can share a size and a time stamp.
func (s *Store) refresh() {
	doc, err := readFile(s.path)
	if err == nil && s.err == nil && s.seeded && bytes.Equal(doc, s.doc) {
		return
	}
	var written Settings
	if err == nil {
		written, err = parse(doc)
	}
	s.doc = doc
	if err != nil {
		err = desktop.BadSettings.Errorf("%s: %w. Ask the person to correct that file", s.path, err)
		if s.err == nil || s.err.Error() != err.Error() {
			s.version++
		}
		s.err = err
		return
	}
	s.written, s.err = written, nil
	if !s.seeded {
		s.approved = written
	}
	s.approve(s.approved)
}

// approve puts the file's settings in force as far as limits allows.
func (s *Store) approve(limits Settings) {
	s.version++
	s.seeded, s.approved = true, limits
	if s.err != nil {
		s.current = limits
		return
	}
	s.current = s.written.within(limits)
	if len(s.doc) > 0 {
		s.approved = s.current
		return
	}
	// Editors empty or remove a file for a moment as they save it. That must
	// neither withdraw an approval nor expire anything that memory holds.
	s.current.RetentionDays = limits.RetentionDays
}

// changed returns what change makes of a copy of the settings in force.
func (s *Store) changed(change func(*Settings)) (Settings, error) {
	next := s.current
	for _, l := range []*[]string{&next.IgnoreApps, &next.ExcludeApps, &next.ExcludeSites} {
		*l = slices.Clone(*l)
	}
	change(&next)
	return next.checked()
}

// save asks for the changes only once no other process can save.
func (s *Store) save(ask func() ([]Change, error)) error {
	return s.rewrite(func() ([]byte, error) {
		if s.err != nil {
			return nil, s.err
		}
		changes, err := ask()
		doc := s.doc
		for _, c := range changes {
			doc = edit(doc, c)
		}
		return doc, err
	})
}

// rewrite replaces the file with what change makes of its newest content.
func (s *Store) rewrite(change func() ([]byte, error)) error {
	unlock, err := lockFile(s.path)
	if err != nil {
		return s.unsaved(err)
	}
	defer unlock()
	s.refresh()
	if s.err != nil && s.doc == nil {
		return s.err // What could not be read is not overwritten.
	}
	doc, err := change()
	if err != nil || bytes.Equal(doc, s.doc) {
		return err
	}
	if err := writeFile(s.path, doc); err != nil {
		return s.unsaved(err)
	}
	s.refresh()
	return nil
}

func (s *Store) unsaved(err error) error {
	return desktop.BadSettings.Errorf("%s could not be saved: %w. Make its folder writable", s.path, err)
}
