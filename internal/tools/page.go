package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"deskhand/internal/browser"
	"deskhand/internal/desktop"
	"deskhand/internal/driver"
	"deskhand/internal/outline"
)

const maxNodes = 200

func pageTools() []*tool {
	return []*tool{define[page](tool{sets: inCore, Name: "page", Destructive: true,
		Description: "Work on the web page in a browser window: get its whole text, list or click elements by CSS selector, or run JavaScript. " +
			"Needs a Chromium or Electron app started by launch_app, except get_text."})}
}

type page struct {
	target
	Action      string   `json:"action" arg:"required" enum:"get_text query_dom click_element execute_javascript enable_javascript_apple_events"`
	Selector    string   `json:"selector" help:"A CSS selector, for query_dom and click_element."`
	Attributes  []string `json:"attributes" range:"0 32" help:"The attributes that query_dom gives of each element."`
	JavaScript  string   `json:"javascript" help:"An expression, or statements with a return."`
	CSSSelector string   `json:"css_selector" arg:"unlisted" doc:"The same as selector."`
	BundleID    string   `json:"bundle_id" arg:"inert"`
	Confirmed   bool     `json:"user_has_confirmed_enabling" arg:"inert"`
}

func (a page) selector() string { return cmp.Or(a.Selector, a.CSSSelector) }

func (a page) ignores() string {
	return flag(a.Action != "query_dom", "attributes ") + flag(a.Action != "execute_javascript", "javascript ") +
		flag(a.Action != "query_dom" && a.Action != "click_element", "selector css_selector")
}

func (a page) validate() error {
	switch {
	case (a.Action == "query_dom" || a.Action == "click_element") && a.selector() == "":
		return desktop.InvalidArguments.Errorf("%s needs selector. Give a CSS selector", a.Action)
	case a.Action == "execute_javascript" && a.JavaScript == "":
		return desktop.InvalidArguments.Errorf("%s needs javascript. Give an expression, or statements with a return", a.Action)
	}
	return nil
}

func (a page) run(ctx context.Context, c *call) (Reply, error) {
	switch a.Action {
	case "enable_javascript_apple_events":
		return say("no effect here: deskhand sends no Apple events. Start the browser with launch_app to run scripts")
	case "get_text", "query_dom":
		c.record.ReadOnly = true
		return a.read(ctx, c)
	}
	var deed, result string
	out, err := c.act(ctx, nil, a.sending(c, &deed, &result))
	if err != nil {
		return Reply{}, err
	}
	return say("%s\n%s%s", effectLine(deed, out), result, c.report(out.Report, out.Window.ID))
}

// sending returns the request for a click or a script, which fills in what it did and got.
func (a page) sending(c *call, deed, result *string) driver.Request {
	return driver.Request{Target: a.window(), Action: driver.Channel(func(ctx context.Context, v driver.Visit) error {
		return c.service.browsers.WithTab(ctx, v, func(ctx context.Context, tab *browser.Tab) error {
			if a.Action == "click_element" {
				node, err := tab.Click(ctx, a.selector())
				*deed = "clicked " + nodeLine(node)
				return err
			}
			value, err := tab.Run(ctx, a.JavaScript)
			*deed, *result = "ran the script", "result = "+clipJSON(string(value), 12_000)+"\n"
			return err
		})
	})}
}

// clipJSON returns JSON on one line, or the start of it as a quoted text.
func clipJSON(value string, limit int) string {
	if len(value) > limit {
		return outline.Quote(value, limit/2)
	}
	return strings.NewReplacer("\u2028", `\u2028`, "\u2029", `\u2029`, "\u0085", `\u0085`).Replace(value)
}

func (a page) read(ctx context.Context, c *call) (reply Reply, err error) {
	err = c.driver.Visit(ctx, c.who, a.window(), func(ctx context.Context, v driver.Visit) error {
		c.record.Window = v.Window
		var text string
		err := c.service.browsers.WithTab(ctx, v, func(ctx context.Context, tab *browser.Tab) (err error) {
			text, err = a.fromTab(ctx, tab)
			return err
		})
		if errors.Is(err, browser.ErrNoDevTools) {
			text, err = a.fromTree(ctx, c, v, err)
		}
		reply.Text = outline.DataWarning + "\n" + text
		return err
	})
	return reply, err
}

func (a page) fromTab(ctx context.Context, tab *browser.Tab) (string, error) {
	if a.Action == "get_text" {
		f, err := tab.Text(ctx, outlineBudget)
		size := flag(f.Total > outlineBudget/2, " characters="+outline.Count(f.Total))
		return "url=" + outline.Quote(f.URL, 300) + size + "\n" + quotedLines(f.Text, outlineBudget-1000), err
	}
	f, err := tab.Query(ctx, a.selector(), a.Attributes, maxNodes)
	text, shown := "", 0
	for ; shown < len(f.Nodes) && len(text)+len(nodeLine(f.Nodes[shown])) < outlineBudget; shown++ {
		text += nodeLine(f.Nodes[shown]) + "\n"
	}
	if shown < f.Total {
		text += "… " + outline.Count(f.Total-shown) + " more: use a narrower selector"
	}
	return "matches=" + outline.Count(f.Total) + "\n" + text, err
}

func nodeLine(n browser.Node) string {
	var line strings.Builder
	line.WriteString(strings.Trim(outline.Quote(n.Tag, 60), `"`) + flag(n.Text != "", " "+outline.Quote(n.Text, 200)) + flag(n.Protected, " protected"))
	for _, attribute := range n.Attributes {
		fmt.Fprintf(&line, " %.60s=%s", attribute[0], outline.Quote(attribute[1], 300))
	}
	return line.String()
}

// tagRoles are the selectors that the accessibility tree can answer.
var tagRoles = map[string][]desktop.Role{
	"a": {desktop.Link}, "a[href]": {desktop.Link}, "button": {desktop.Button}, "select": {desktop.Combobox}, "img": {desktop.Image}, "table": {desktop.Table},
	"input": {desktop.Textbox, desktop.Checkbox, desktop.Radio, desktop.Slider, desktop.SpinButton},
}

// fromTree answers what it can without DevTools, and otherwise returns noDevTools.
func (a page) fromTree(ctx context.Context, c *call, v driver.Visit, noDevTools error) (string, error) {
	roles := tagRoles[strings.ToLower(strings.TrimSpace(a.selector()))]
	if a.Action == "query_dom" && roles == nil {
		return "", noDevTools
	}
	lines, whole, err := v.Page(ctx)
	head := "url=" + outline.Quote(v.URL, 300) + "\nfrom the accessibility tree" + flag(!whole, ", and only what is showing") +
		flag(len(a.Attributes) > 0, ", without attributes") + ": " + browser.ErrNoDevTools.Error() + "\n"
	if a.Action == "get_text" {
		return head + quotedLines(outline.Text(lines), outlineBudget-1000), err
	}
	lines = slices.DeleteFunc(lines, func(l outline.Line) bool { return l.More != 0 || !slices.Contains(roles, l.Role) })
	for i := range lines {
		lines[i].Depth = 0
	}
	return head + "matches=" + outline.Count(len(lines)) + "\n" + c.print.Outline(lines, outlineBudget-1000), err
}
