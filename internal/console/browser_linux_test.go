package console

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/accessibility"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"deskhand/internal/policy"
	"deskhand/internal/testdesk"
)

// A tab is the page in a real, headless Chromium. Selectors are looked up in the
// page's shadow tree, and input arrives as the person's would.
type tab struct {
	tb  testing.TB
	ctx context.Context //nolint:containedctx // chromedp's handle on a tab is a context.
}

// browser returns the one Chromium of this test binary. It ends with the process.
var browser = sync.OnceValues(func() (context.Context, error) {
	options := []chromedp.ExecAllocatorOption{chromedp.Headless, chromedp.Flag("accept-lang", "en-US")}
	for _, flag := range testdesk.ChromiumFlags() {
		if name, value, ok := strings.Cut(strings.TrimPrefix(flag, "--"), "="); ok {
			options = append(options, chromedp.Flag(name, value))
		} else {
			options = append(options, chromedp.Flag(name, true))
		}
	}
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	closeBrowser = stop
	ctx, _ := chromedp.NewContext(allocator)
	return ctx, chromedp.Do(ctx)
})

var closeBrowser = func() {}

func TestMain(m *testing.M) {
	m.Run()
	closeBrowser()
}

// openTab shows an address. A script error or a breach of the content policy fails the test.
func openTab(tb testing.TB, address string) *tab {
	tb.Helper()
	parent, err := browser()
	if err != nil {
		tb.Fatalf("starting Chromium: %v", err)
	}
	ctx, closeTab := chromedp.NewContext(parent)
	messages := chromedp.Console(ctx)
	var reader sync.WaitGroup
	reader.Go(func() {
		for m, err := range messages {
			if err == nil && (m.IsException() || m.Source == "security") {
				tb.Errorf("the page reported: %s", m)
			}
		}
	})
	tb.Cleanup(func() {
		closeTab()
		reader.Wait()
	})
	p := &tab{tb, ctx}
	p.resize(1280)
	p.do(chromedp.Navigate(address))
	return p
}

func (p *tab) check(err error) {
	p.tb.Helper()
	if err != nil {
		p.tb.Fatal(err)
	}
}

func (p *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.tb.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, testdesk.Patience)
	defer cancel()
	p.check(chromedp.Do(ctx, steps...))
}

func (p *tab) resize(width int64) {
	p.tb.Helper()
	p.do(chromedp.EmulateViewport(width, 900))
}

func (p *tab) prefer(scheme string) {
	p.tb.Helper()
	_, err := chromedp.Call(p.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
	p.check(err)
}

// eval returns the value of an expression as text, or what it threw. In it, root
// is the shadow root, $ finds an element there, and args holds the arguments.
func (p *tab) eval(expression string, args ...string) string {
	list, _ := json.Marshal(args)
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[string](`{
		const root = document.querySelector("[data-deskhand]")?.shadowRoot, $ = (s) => root.querySelector(s);
		const args = `+string(list)+`;
		Promise.resolve(`+expression+`).then(String) }`, chromedp.EvalAwaitPromise))
	if err != nil {
		return err.Error()
	}
	return value
}

// await waits until an expression has the wanted value.
func (p *tab) await(expression, want string) {
	p.tb.Helper()
	testdesk.EventuallyEqual(p.tb, expression, want, func() string { return p.eval(expression) })
}

// shows waits until the visible text of an element contains text.
func (p *tab) shows(selector, text string) {
	p.tb.Helper()
	testdesk.EventuallyEqual(p.tb, "the text of "+selector, text, func() string {
		got := p.eval(`$(args[0]).checkVisibility() ? $(args[0]).innerText : ""`, selector)
		if strings.Contains(got, text) {
			return text
		}
		return got
	})
}

// click clicks the first element that matches selector and contains text, once the pointer can reach it.
func (p *tab) click(selector, text string) {
	p.tb.Helper()
	var x, y float64
	testdesk.Eventually(p.tb, fmt.Sprintf("%s with %q can be clicked", selector, text), func() bool {
		_, err := fmt.Sscanf(p.eval(`(() => {
			const e = [...root.querySelectorAll(args[0])].find((e) => e.checkVisibility() && e.textContent.includes(args[1]));
			e.scrollIntoView({block: "center"});
			const r = e.getBoundingClientRect(), at = [r.x + r.width / 2, r.y + r.height / 2];
			return e.contains(root.elementFromPoint(...at)) && at })()`, selector, text), "%g,%g", &x, &y)
		return err == nil
	})
	p.do(chromedp.MouseClickXY(x, y))
}

func (p *tab) keys(keys string) {
	p.tb.Helper()
	p.do(chromedp.KeyEvent(keys))
}

// fill replaces the text of the control with this name.
func (p *tab) fill(name, text string) {
	p.tb.Helper()
	p.click("[name="+name+"]", "")
	p.do(chromedp.KeyEvent("a", chromedp.KeyModifiers(chromedp.ModifierCtrl)), chromedp.KeyEvent(text))
}

// marked reports whether the accessibility tree holds the region that the gate looks for.
func (p *tab) marked() bool {
	p.tb.Helper()
	tree, err := chromedp.Call(p.ctx, accessibility.GetFullAXTree, accessibility.GetFullAXTreeParams{})
	p.check(err)
	for _, node := range tree.Nodes {
		var name, role string
		if !node.Ignored && node.Name != nil && json.Unmarshal(node.Name.Value, &name) == nil &&
			json.Unmarshal(node.Role.Value, &role) == nil && name == policy.PageMarker && role == "region" {
			return true
		}
	}
	return false
}
