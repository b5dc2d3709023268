package consoletest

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

// A Tab is the page in a real Chromium. Selectors are looked up in the page's shadow
// tree, and input arrives as the person's would.
type Tab struct {
	tb   testing.TB
	ctx  context.Context //nolint:containedctx // chromedp's handle on a tab is a context.
	root string          // the expression for where selectors are looked up
}

const pageRoot = `document.querySelector("[data-deskhand]")?.shadowRoot`

// launch starts a Chromium, and returns its first tab.
func launch(options ...chromedp.ExecAllocatorOption) (tab context.Context, stop func(), err error) {
	for _, flag := range append(testdesk.ChromiumFlags(), "--accept-lang=en-US") {
		if name, value, ok := strings.Cut(strings.TrimPrefix(flag, "--"), "="); ok {
			options = append(options, chromedp.Flag(name, value))
		} else {
			options = append(options, chromedp.Flag(name, true))
		}
	}
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	tab, _ = chromedp.NewContext(allocator)
	return tab, stop, chromedp.Do(tab)
}

// browser returns the one headless Chromium of this test binary. It ends with the process.
var browser = sync.OnceValues(func() (tab context.Context, err error) {
	tab, closeBrowser, err = launch(chromedp.Headless)
	return tab, err
})

var closeBrowser = func() {}

// CloseBrowser ends the Chromium that the tabs share, for the end of TestMain.
func CloseBrowser() { closeBrowser() }

// Open shows an address. A script error or a breach of the content policy fails the test.
func Open(tb testing.TB, address string) *Tab {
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
	p := &Tab{tb, ctx, pageRoot}
	p.Resize(1280)
	p.Do(chromedp.Navigate(address))
	return p
}

// OpenOn shows a host that mounts the page, in a Chromium of its own on a desktop.
func OpenOn(tb testing.TB, desk *testdesk.Desk, address string) *Tab {
	tb.Helper()
	ctx, stop, err := launch(chromedp.Env(desk.Env()...), chromedp.WindowSize(1280, 900), chromedp.Flag("force-renderer-accessibility", true))
	tb.Cleanup(stop)
	p := &Tab{tb, ctx, pageRoot}
	p.check(err)
	p.Do(chromedp.Navigate(address))
	return p
}

// Host returns the same tab, with selectors looked up in the document around the page.
func (p *Tab) Host() *Tab { return &Tab{p.tb, p.ctx, "document"} }

func (p *Tab) check(err error) {
	p.tb.Helper()
	if err != nil {
		p.tb.Fatal(err)
	}
}

// Do runs steps in the tab.
func (p *Tab) Do(steps ...chromedp.Action[chromedp.Void]) {
	p.tb.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, testdesk.Patience)
	defer cancel()
	p.check(chromedp.Do(ctx, steps...))
}

// Resize sets the width of the viewport.
func (p *Tab) Resize(width int64) {
	p.tb.Helper()
	p.Do(chromedp.EmulateViewport(width, 900))
}

// Prefer sets the colour scheme of the system, light or dark.
func (p *Tab) Prefer(scheme string) {
	p.tb.Helper()
	_, err := chromedp.Call(p.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
	p.check(err)
}

// Eval returns the value of an expression as text, or what it threw. In it, root
// is the shadow root, $ finds an element there, and args holds the arguments.
func (p *Tab) Eval(expression string, args ...string) string {
	list, _ := json.Marshal(args)
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[string](`{
		const root = `+p.root+`, $ = (s) => root.querySelector(s);
		const args = `+string(list)+`;
		Promise.resolve(`+expression+`).then(String) }`, chromedp.EvalAwaitPromise))
	if err != nil {
		return err.Error()
	}
	return value
}

// Await waits until an expression has the wanted value.
func (p *Tab) Await(expression, want string) {
	p.tb.Helper()
	testdesk.EventuallyEqual(p.tb, expression, want, func() string { return p.Eval(expression) })
}

// Shows waits until the visible text of an element contains text.
func (p *Tab) Shows(selector, text string) {
	p.tb.Helper()
	testdesk.EventuallyEqual(p.tb, "the text of "+selector, text, func() string {
		got := p.Eval(`$(args[0]).checkVisibility() ? $(args[0]).innerText : ""`, selector)
		if strings.Contains(got, text) {
			return text
		}
		return got
	})
}

// aim gives the middle of an element if the pointer can reach it. The page may move
// before the click comes, so one that lands elsewhere is swallowed.
const aim = `(() => {
	const e = [...root.querySelectorAll(args[0])].find((e) => e.checkVisibility() && e.textContent.includes(args[1]));
	e.scrollIntoView({block: "center"});
	const r = e.getBoundingClientRect(), at = [r.x + r.width / 2, r.y + r.height / 2];
	if (!e.contains(root.elementFromPoint(...at))) return false;
	window.aiming?.abort();
	window.aiming = new AbortController();
	window.landed = false;
	addEventListener("click", (click) => {
		window.landed = click.composedPath().includes(e);
		if (!landed) click.stopPropagation(), click.preventDefault();
	}, {capture: true, once: true, signal: aiming.signal});
	return at })()`

// Click clicks the first element that matches selector and contains text, once the pointer can reach it.
func (p *Tab) Click(selector, text string) {
	p.tb.Helper()
	testdesk.Eventually(p.tb, fmt.Sprintf("a click on %s with %q", selector, text), func() bool {
		var x, y float64
		if _, err := fmt.Sscanf(p.Eval(aim, selector, text), "%g,%g", &x, &y); err != nil {
			return false
		}
		p.Do(chromedp.MouseClickXY(x, y))
		return p.Eval(`landed`) == "true"
	})
}

// Keys presses keys.
func (p *Tab) Keys(keys string) {
	p.tb.Helper()
	p.Do(chromedp.KeyEvent(keys))
}

// Fill replaces the text of the control with this name.
func (p *Tab) Fill(name, text string) {
	p.tb.Helper()
	p.Click("[name="+name+"]", "")
	p.Do(chromedp.KeyEvent("a", chromedp.KeyModifiers(chromedp.ModifierCtrl)), chromedp.KeyEvent(text))
}

// Marked reports whether the accessibility tree holds the region that the gate looks for.
func (p *Tab) Marked() bool {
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

// Close closes the tab, as the person would.
func (p *Tab) Close() {
	p.tb.Helper()
	p.check(chromedp.Cancel(p.ctx))
}

// Screenshot returns the whole page as a PNG.
func (p *Tab) Screenshot() []byte {
	p.tb.Helper()
	png, err := chromedp.Run(p.ctx, chromedp.FullScreenshot(100))
	p.check(err)
	return png
}

// Link returns the address that `deskhand open --print` gives.
func Link(tb testing.TB, h *testdesk.Deskhand) string {
	tb.Helper()
	r := h.Run("open", "--print")
	if r.Exit != 0 {
		tb.Fatalf("open --print: %+v", r)
	}
	return strings.TrimSpace(r.Stdout)
}
