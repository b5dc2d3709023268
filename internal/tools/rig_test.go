package tools

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"

	"go.uber.org/goleak"

	"deskhand/internal/config"
	"deskhand/internal/desktop"
	"deskhand/internal/desktop/desktoptest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A rig is a service on a fake desktop, where the person works in one window and
// a form lies behind it.
type rig struct {
	*testing.T
	fake         *desktoptest.Fake
	form, person *desktoptest.Window
	dirs         config.Dirs
	settings     *config.Store
	service      *Service
	client       *Client
	work         string // the client's folder
}

// onFake runs a test on a clock of its own, so that waiting costs nothing and
// times are exact. It fails if anything is still held or running at the end.
func onFake(t *testing.T, test func(*rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		root, err := filepath.EvalSymlinks(t.TempDir())
		r := &rig{T: t, fake: desktoptest.New(), dirs: config.In(filepath.Join(root, "own")), work: filepath.Join(root, "work")}
		r.must(err)
		r.must(os.Mkdir(r.work, 0o700))
		r.form = r.fake.OpenForm("Invoice")
		r.person = r.open("notes", "Diary", &desktop.Element{Role: desktop.Textbox, Name: "Entry", State: desktop.Focused})
		r.settings = config.Open(r.dirs)
		r.service = NewService(Options{
			Dirs: r.dirs, Settings: r.settings, Version: "1.2.3",
			Open: func(context.Context) (*desktop.Backend, error) { return r.fake.Backend(), nil },
		})
		t.Cleanup(func() {
			r.must(r.service.Close())
			synctest.Wait()
			if n := r.fake.Held(); n != 0 {
				t.Errorf("%d watches, inputs or grabs are still held", n)
			}
		})
		r.connect(ClientInfo{})
		test(r)
	})
}

// each runs a subtest on a rig of its own.
func each(t *testing.T, name string, test func(*rig)) {
	t.Helper()
	t.Run(name, func(t *testing.T) { onFake(t, test) })
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// connect makes a new client the one that calls.
func (r *rig) connect(info ClientInfo) {
	info.Dir = r.work
	r.client = r.service.Connect(info)
	r.Cleanup(r.client.Close)
}

func (r *rig) open(app, title string, content ...*desktop.Element) *desktoptest.Window {
	return r.fake.Open(desktop.Window{App: app, AppID: app, Title: title}, desktoptest.Node(desktop.Frame, title, content...))
}

// add puts elements at the end of the form.
func (r *rig) add(content ...*desktop.Element) {
	r.form.Edit("", func(e *desktop.Element) { e.Children = append(e.Children, content...) })
}

// dialog opens a modal dialog of the form.
func (r *rig) dialog(title string, content ...*desktop.Element) *desktoptest.Window {
	info := desktop.Window{App: "form", Title: title, PID: r.form.Info().PID, Kind: desktop.DialogWindow, Owner: r.form.ID, Modal: true}
	return r.fake.Open(info, desktoptest.Node(desktop.Dialog, title, content...))
}

// call calls a tool with the members of a JSON object, in which $W and $P are the
// form's window and process.
func (r *rig) call(tool, members string, args ...any) Reply {
	ids := strings.NewReplacer("$W", fmt.Sprint(r.form.ID), "$P", fmt.Sprint(r.form.Info().PID))
	if len(args) > 0 {
		members = fmt.Sprintf(members, args...)
	}
	reply := r.client.Call(r.Context(), tool, []byte("{"+ids.Replace(members)+"}"))
	if len(reply.Text) >= 20_000 || reply.Text == "" {
		r.Errorf("%s replied with %d bytes", tool, len(reply.Text))
	}
	return reply
}

// do is call for what must succeed.
func (r *rig) do(tool, members string, args ...any) string {
	r.Helper()
	reply := r.call(tool, members, args...)
	if reply.IsError {
		r.Fatalf("%s {%.200s}: %s", tool, members, reply.Text)
	}
	return reply.Text
}

var causeAndNextStep = regexp.MustCompile(`^[a-z_]+: .+\. [A-Z]`)

// refused checks that a reply has the code, a cause and a next step, and these words.
func (r *rig) refused(reply Reply, code desktop.Code, words ...string) {
	r.Helper()
	if !reply.IsError || !strings.HasPrefix(reply.Text, string(code)+": ") || !causeAndNextStep.MatchString(reply.Text) || reply.Image != nil {
		r.Errorf("want %s with its cause and next step, got %.400q", code, reply.Text)
	}
	r.has(reply.Text, words...)
}

func (r *rig) has(text string, words ...string) {
	r.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			r.Errorf("%q is not in:\n%.2000s", word, text)
		}
	}
}

func (r *rig) lacks(text string, words ...string) {
	r.Helper()
	for _, word := range words {
		if strings.Contains(text, word) {
			r.Errorf("%q is in:\n%.2000s", word, text)
		}
	}
}

func (r *rig) nothingSent() {
	r.Helper()
	if n := r.fake.Sent(); n != 0 {
		r.Errorf("%d things were sent; the form got %q", n, r.form.Log())
	}
}

// holds checks what one of the form's elements holds.
func (r *rig) holds(name, want string) {
	r.Helper()
	if got := r.form.Element(name).Value; got != want {
		r.Errorf("%s holds %.100q, want %.100q", name, got, want)
	}
}

// got checks how many lines of the form's log start with prefix.
func (r *rig) got(prefix string, want int) {
	r.Helper()
	if r.form.Count(prefix) != want {
		r.Errorf("want %q %d times in %q", prefix, want, r.form.Log())
	}
}

// index reads the form and returns the index of the element with this name.
func (r *rig) index(name string) int {
	r.Helper()
	text := r.do("get_window_state", `"window_id":$W,"capture_mode":"ax"`)
	m := regexp.MustCompile(`(\d+)\] \w+ "` + regexp.QuoteMeta(name) + `"`).FindStringSubmatch(text)
	if m == nil {
		r.Fatalf("no element %q in:\n%s", name, text)
	}
	n, _ := strconv.Atoi(m[1])
	return n
}

// pixel returns the arguments x and y for the middle of one of the form's elements.
func (r *rig) pixel(name string) string {
	b := r.form.Element(name).Bounds
	return fmt.Sprintf(`"x":%d,"y":%d`, (b.Min.X+b.Max.X)/2, (b.Min.Y+b.Max.Y)/2)
}

func (r *rig) change(settings func(*config.Settings)) {
	r.Helper()
	r.must(r.settings.Update(settings))
}

func (r *rig) read(name string) string {
	r.Helper()
	data, err := os.ReadFile(filepath.Join(r.work, name))
	r.must(err)
	return string(data)
}

func (r *rig) write(name, content string) {
	r.Helper()
	r.must(os.WriteFile(filepath.Join(r.work, name), []byte(content), 0o600))
}
