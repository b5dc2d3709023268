package browser

import (
	"cmp"
	"context"
	_ "embed" // for inpage.js
	"encoding/json"
	"fmt"
	"strings"

	"deskhand/internal/desktop"
	"deskhand/internal/policy"
)

//go:embed inpage.js
var inPage string

// evaluate runs an expression and returns its value as JSON.
func (t *Tab) evaluate(ctx context.Context, p params) (json.RawMessage, error) {
	type remote struct {
		Type, Description string
		Value             json.RawMessage
	}
	var out struct {
		Result           remote
		ExceptionDetails *struct {
			Text      string
			Exception remote
		}
	}
	p["returnByValue"], p["awaitPromise"] = true, true
	if err := t.conn.call(ctx, t.session, "Runtime.evaluate", p, &out); err != nil {
		return nil, err
	}
	if e := out.ExceptionDetails; e != nil {
		message, _, _ := strings.Cut(cmp.Or(e.Exception.Description, string(e.Exception.Value), e.Text), "\n    at ")
		return nil, desktop.InvalidArguments.Errorf("the script threw %.500q. Correct it", message)
	}
	if out.Result.Value == nil {
		return json.Marshal(cmp.Or(out.Result.Description, out.Result.Type))
	}
	return out.Result.Value, nil
}

// A Node is an element of a page.
type Node struct {
	Tag        string
	Text       string
	Attributes [][2]string
	Protected  bool
}

// A Finding is what a look at the page gave. The page may have navigated since the
// gate saw it, so each look says again where it was made.
type Finding struct {
	URL   string
	Text  string
	Nodes []Node
	Total int // characters of text, or matching nodes, before any cut

	Guarded bool // the page has a protected field
	Console bool // it shows the Computer page
	Refusal string
}

// look runs one of inpage.js's operations out of the page's reach. Agent text goes in as JSON, so it stays text.
func (t *Tab) look(ctx context.Context, request params) (f Finding, err error) {
	request["secretWords"], request["marker"] = policy.SecretWords(), policy.PageMarker
	args, err := json.Marshal(request)
	if err != nil {
		return f, err
	}
	source := fmt.Sprintf("{%s\ninPage(%s)}", strings.Replace(inPage, "export function", "function", 1), args)
	value, err := t.evaluate(ctx, params{"expression": source, "contextId": t.world, "userGesture": request["op"] == "click"})
	if err == nil {
		err = json.Unmarshal(value, &f)
	}
	if err != nil {
		return Finding{}, err
	}
	if err := t.refusal(f, request["selector"]); err != nil {
		return Finding{}, err
	}
	return f, nil
}

func (t *Tab) refusal(f Finding, selector any) error {
	switch {
	case t.visit.Rules.ExcludesURL(f.URL):
		return policy.ExcludedSite()
	case f.Console:
		return t.visit.Rules.Read(desktop.Window{Title: policy.PageMarker})
	}
	switch f.Refusal {
	case "selector":
		return desktop.InvalidArguments.Errorf("%.200q is not a CSS selector. Correct it", selector)
	case "none":
		return desktop.NotFound.Errorf("nothing that shows on the page matches %.200q. Try query_dom", selector)
	case "several":
		return desktop.InvalidArguments.Errorf("%d elements match %.200q. Give a selector that matches one", f.Total, selector)
	case "disabled":
		return desktop.NotActionable.Errorf("that element is disabled. Do what enables it first")
	case "protected":
		return policy.Field(&desktop.Element{State: desktop.Password})
	}
	return nil
}

// Text returns up to limit characters of the page's text.
func (t *Tab) Text(ctx context.Context, limit int) (Finding, error) {
	return t.look(ctx, params{"op": "text", "limit": limit})
}

// Query returns up to limit of the elements that match a selector, with these attributes.
func (t *Tab) Query(ctx context.Context, selector string, attributes []string, limit int) (Finding, error) {
	return t.look(ctx, params{"op": "query", "selector": selector, "attributes": attributes, "limit": limit})
}

// Click clicks the one showing element that matches a selector.
func (t *Tab) Click(ctx context.Context, selector string) (Node, error) {
	f, err := t.look(ctx, params{"op": "click", "selector": selector})
	if err != nil || len(f.Nodes) == 0 {
		return Node{}, err
	}
	return f.Nodes[0], nil
}

// Run runs an agent's script with the page's own powers, and returns its value as JSON.
func (t *Tab) Run(ctx context.Context, script string) (json.RawMessage, error) {
	if err := t.unguarded(ctx); err != nil {
		return nil, err
	}
	value, err := t.evaluate(ctx, params{"expression": script})
	// Models write scripts as the body of a function too. Neither form has run if it does not parse.
	if err != nil && strings.Contains(err.Error(), "SyntaxError: ") && (strings.Contains(err.Error(), "Illegal return") || strings.Contains(err.Error(), "await is only valid")) {
		value, err = t.evaluate(ctx, params{"expression": "(async () => {" + script + "\n})()"})
	}
	return value, err
}

func (t *Tab) unguarded(ctx context.Context) error {
	f, err := t.look(ctx, params{"op": "check"})
	if err == nil && (f.Guarded || t.visit.Guarded) {
		return policy.Script()
	}
	return err
}
