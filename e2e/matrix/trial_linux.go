package matrix

import (
	"errors"
	"fmt"
	"image"
	"reflect"
	"strings"
	"testing"
	"time"

	"deskhand/internal/desktop"
	"deskhand/internal/testdesk"
)

// A Stage is one app in the background of one desktop.
type Stage struct {
	Desktop string // a heading of the page, such as "openbox"
	App     string // a column, such as "GTK 3"
	Window  desktop.WindowID
	Driver  Driver
	Person  Bystander
	Actions []Action
}

// A Bystander is the person who works in another window meanwhile.
type Bystander interface {
	// Undisturbed says what the person has noticed since Resume, if anything. The
	// app may have a menu or a dialog open.
	Undisturbed(t *testing.T) error
	// Resume comes before each action. After one that went wrong, it first closes
	// what was left open.
	Resume(t *testing.T, upset bool)
}

// An Action is a row of the matrix.
type Action struct {
	Name string
	try  func(*trial)
}

// A Verdict is the outcome in one cell.
type Verdict string

// The verdicts.
const (
	Pass      Verdict = "pass"
	Refused   Verdict = "refused"   // the reply said that it cannot be done
	Missed    Verdict = "missed"    // the reply said ok, and the app saw nothing or the wrong thing
	Disturbed Verdict = "disturbed" // the person noticed
)

// Run tries the stage's actions, each as a subtest. For deskhand, any verdict but
// a pass fails it, unless it is a background_unavailable or unsupported that the page lists.
func Run(t *testing.T, s Stage) {
	t.Helper()
	upset := false
	for _, action := range s.Actions {
		t.Run(action.Name, func(t *testing.T) {
			s.Person.Resume(t, upset)
			upset = true
			c := &trial{Stage: s, t: t, verdict: Pass}
			action.try(c)
			c.undisturbed()
			upset = c.over() && (c.verdict != Refused || len(c.replies) > 1)
			at := cell{s.Desktop, s.App, action.Name, s.Driver.Name()}
			honest := c.verdict == Refused && (strings.HasPrefix(c.why.Error(), string(desktop.BackgroundUnavailable)) ||
				strings.HasPrefix(c.why.Error(), string(desktop.Unsupported)))
			known, err := record(at, c.verdict)
			switch {
			case err != nil:
				t.Error(err)
			case !c.over():
			case at.driver != ourName || honest && known == Refused:
				t.Logf("%s: %.300v", c.verdict, c.why)
			default:
				t.Errorf("%s: %v\nThe replies:\n%s", c.verdict, c.why, strings.Join(c.replies, "\n"))
			}
		})
	}
}

// A trial is one cell under way. Once it has gone wrong, its steps do nothing.
type trial struct {
	Stage
	t       *testing.T
	verdict Verdict
	why     error
	replies []string
}

func (c *trial) over() bool { return c.verdict != Pass }

func (c *trial) fail(verdict Verdict, why error) {
	if !c.over() && why != nil {
		c.verdict, c.why = verdict, why
	}
}

// on calls a tool on an element of the window.
func (c *trial) on(e Element, tool string, args testdesk.Args) { c.in(c.Window, e, tool, args) }

// call calls a tool on the window.
func (c *trial) call(tool string, args testdesk.Args) { c.on(Element{}, tool, args) }

// at calls a tool on a pixel of the window.
func (c *trial) at(p image.Point, tool string, args testdesk.Args) {
	args["x"], args["y"] = p.X, p.Y
	c.call(tool, args)
}

func (c *trial) drag(from, to image.Point) {
	c.call("drag", testdesk.Args{"from_x": from.X, "from_y": from.Y, "to_x": to.X, "to_y": to.Y})
}

func (c *trial) key(name string) { c.call("press_key", testdesk.Args{"key": name}) }

func (c *trial) in(w desktop.WindowID, e Element, tool string, args testdesk.Args) {
	if c.over() {
		return
	}
	if args == nil {
		args = testdesk.Args{}
	}
	text, refused := c.Driver.Call(c.t, w, e, tool, args)
	if c.replies = append(c.replies, text); refused {
		c.fail(Refused, errors.New(text))
	}
}

// dialog returns the window with this title.
func (c *trial) dialog(title string) (id desktop.WindowID) {
	sees(c, "the listing of "+title, true, func() bool { id = c.Driver.Find(c.t, title); return id != 0 })
	return id
}

func (c *trial) undisturbed() {
	if !c.over() {
		c.fail(Disturbed, c.Person.Undisturbed(c.t))
	}
}

// dismiss closes a menu, after a look at the person while it is open.
func (c *trial) dismiss() {
	c.undisturbed()
	c.key("escape")
}

// sees waits until the app reports want.
func sees[T any](c *trial, what string, want T, get func() T) {
	if !c.over() {
		c.fail(Missed, await(c.Driver.Patience(), what, want, get))
	}
}

func await[T any](patience time.Duration, what string, want T, get func() T) error {
	deadline := time.Now().Add(patience)
	for pause := time.Millisecond; ; pause = min(2*pause, 100*time.Millisecond) {
		late := time.Now().After(deadline)
		got := get()
		if reflect.DeepEqual(got, want) {
			return nil
		}
		if late {
			return fmt.Errorf("%s is %+v, want %+v", what, got, want)
		}
		time.Sleep(pause)
	}
}
