//go:build long

package console

import (
	"flag"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"

	"deskhand/internal/config"
	"deskhand/internal/console/consoletest"
	"deskhand/internal/desktop"
	"deskhand/internal/memory"
	"deskhand/internal/memory/memorytest"
	"deskhand/internal/testdesk"
)

var pictureFolder = flag.String("pictures", "", "save a picture of each view of the tour in this `folder`")

const expenseForm = `<title>Expense claim</title><style>
body { font: 17px sans-serif; margin: 0; background: #f4f1ea; color: #29261f } h1 { margin: 0; padding: 22px 48px; background: #29483d; color: #fff; font-size: 24px }
form { display: grid; grid-template-columns: 1fr 1fr; gap: 22px 32px; padding: 32px 48px } label { display: grid; gap: 6px; align-content: start }
input, select, button { font: inherit; padding: 10px; border: 1px solid #b9b2a0; border-radius: 6px; background: #fff }
button { background: #29483d; color: #fff } #state { margin: auto 0; font-weight: bold }</style>
<h1>Expense claim</h1><form onsubmit="state.textContent = 'Draft saved'; return false">
<label>Purpose<input></label><label>Amount<input></label>
<label>Category<select><option>Meals<option>Travel</select></label><label>Card number<input></label>
<label style="display: block"><input type=checkbox> Receipt attached</label><span></span><button>Save draft</button><p id=state></form>`

// rememberAWorkday fills yesterday with stays in a few apps.
func rememberAWorkday(t *testing.T, home string) (day string) {
	t.Helper()
	y, month, d := time.Now().AddDate(0, 0, -1).Date()
	at, m := time.Date(y, month, d, 9, 0, 0, 0, time.Local), memory.New(config.In(home), nil)
	defer m.Close()
	pages := strings.Split(memorytest.Book(t), "\n\n")[40:]
	places := []memory.Place{
		{App: "firefox", Title: "Opticks, Book I", URL: "https://library.example/opticks"}, {App: "libreoffice-writer", Title: "Lecture notes.odt"},
		{App: "thunderbird", Title: "Inbox"}, {App: "firefox", Title: "光学 - 图书馆", URL: "https://library.example/zh"}, {App: "xfce4-terminal", Title: "Terminal"},
	}
	for n := range 60 {
		stay := time.Duration(1+n*n%13) * time.Minute
		if _, err := m.Add(t.Context(), memory.Sample{Place: places[n*n%7%5], Text: pages[n]}, at, at.Add(stay)); err != nil {
			t.Fatal(err)
		}
		if at = at.Add(stay); n == 28 {
			at = at.Add(time.Hour)
		}
	}
	return at.Format(time.DateOnly)
}

// The tour shows every view with real activity, and is the source of the page's
// picture in the documents.
func TestEveryViewOfRealWorkFitsInEveryLanguageAndWidth(t *testing.T) {
	desk := testdesk.Start(t)
	h := desk.Deskhand().Configure("memory = true")
	day := rememberAWorkday(t, h.Home)
	agent := h.ConnectAs("demo-agent")
	agent.Do("list_windows", nil)
	desk.Chromium("--app=" + desk.Serve(expenseForm))
	form := desk.AwaitWindow("Expense claim")
	form.Resize(image.Pt(860, 420))
	on := func(role, name string, more ...any) testdesk.Args {
		args := testdesk.Args{"window_id": form.ID, "role": role, "name": name}
		for i := 0; i < len(more); i += 2 {
			args[fmt.Sprint(more[i])] = more[i+1]
		}
		return args
	}
	agent.Read(form.ID, "Save draft")
	agent.Do("type_text", on("textbox", "Purpose", "text", "Train to the Lyon workshop"))
	agent.Do("set_value", on("textbox", "Amount", "value", "84.50"))
	agent.Do("set_value", on("combobox", "Category", "value", "Travel"))
	agent.Read(form.ID, "Travel")
	agent.Refused(desktop.Protected, "type_text", on("textbox", "Card number", "text", "1234"))
	agent.Do("click", on("checkbox", "Receipt attached"))
	agent.Read(form.ID, "checked")
	agent.Do("click", on("button", "Save draft"))

	p := consoletest.Open(t, consoletest.Link(t, h))
	for _, look := range []struct {
		language, scheme string
		width            int64
	}{{"en", "light", 1200}, {"zh-Hans", "dark", 1200}, {"fr", "light", 320}, {"zh-Hant", "dark", 640}} {
		view := func(name, shown string) {
			p.Await(`Boolean(`+shown+`)`, "true")
			p.Await(overflowing, "")
			if *pictureFolder != "" {
				p.Eval(`(scrollTo(0, 0), Promise.all(root.getAnimations().filter((a) => a instanceof CSSTransition).map((a) => a.finished)))`)
				if err := os.WriteFile(filepath.Join(*pictureFolder, look.language+"-"+name+".png"), p.Screenshot(), 0o600); err != nil {
					t.Fatal(err)
				}
			}
		}
		p.Resize(look.width)
		p.Prefer(look.scheme)
		p.Click("#tab-settings", "")
		p.Eval(`($("[name=language]").value = args[0], $("[name=language]").dispatchEvent(new Event("change")))`, look.language)
		view("settings", `$(".root").lang === "`+look.language+`" && $("[name=off_chord]").value`)
		p.Click("#tab-activity", "")
		view("activity", `$(".checks li") && $(".live img").naturalWidth && [...root.querySelectorAll("img")].every((i) => i.naturalWidth)`)
		p.Click("#tab-memory", "")
		p.Eval(`($("[name=day]").value = args[0], $("[name=day]").dispatchEvent(new Event("change")))`, day)
		p.Fill("query", "parallel prism")
		view("memory", `$(".hits mark") && $(".spans li:nth-child(20)")`)
		p.Click(".hits button", "")
		view("entry", `$("dialog mark")`)
		p.Keys(kb.Escape)
	}
}
