package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"deskhand/internal/desktop"
	"deskhand/internal/driver"
)

// maxWaitMS leaves a wait the time to answer within a call's 60 s.
const maxWaitMS = 55_000

func stepTools() []*tool {
	return []*tool{
		define[waitFor](tool{sets: inCore, Name: "wait_for", ReadOnly: true,
			Description: "Wait until an element or a text shows in a window or its dialogs, an element has a value, or a window with a title opens."}),
		define[runSteps](tool{sets: inCore, Name: "run_steps", Destructive: true,
			Description: "Run up to 64 actions and wait_for calls in one call: the fastest way to work. Steps take this window, follow its dialogs, " +
				"and may name elements not yet seen by role and name. Stops at the first failure."}),
	}
}

type waitFor struct {
	target
	element
	Value     *scalar `json:"value" help:"What the element must hold."`
	Text      string  `json:"text" help:"A part of any label or value, in any letter case."`
	Title     string  `json:"title" help:"A part of a window's title, in any letter case."`
	Gone      bool    `json:"gone" doc:"Wait for it to go instead."`
	TimeoutMS *int    `json:"timeout_ms" range:"0 60000" doc:"Default 10000."`
}

func (a waitFor) condition() (driver.Condition, error) {
	on, err := a.locator()
	named := on.Index != 0 || on.ByName()
	switch {
	case err != nil:
	case a.Value != nil && !named:
		err = desktop.InvalidArguments.Errorf("value needs an element. Give element_index, or role and name")
	case a.Title != "" && (named || a.Text != ""):
		err = desktop.InvalidArguments.Errorf("title waits for a window, and text or an element for its content. Wait for one, then the other")
	case a.Title == "" && a.Text == "" && !named && !a.Gone:
		err = desktop.InvalidArguments.Errorf("there is nothing to wait for. Give text, an element or title")
	}
	timeout := milliseconds(min(*cmp.Or(a.TimeoutMS, new(10_000)), maxWaitMS))
	return driver.Condition{Target: a.window(), On: on, Value: (*string)(a.Value), Text: a.Text, Title: a.Title, Gone: a.Gone, Timeout: timeout}, err
}

func (a waitFor) validate() error {
	_, err := a.condition()
	return err
}

func (a waitFor) run(ctx context.Context, c *call) (Reply, error) {
	text, err := a.wait(ctx, c, nil)
	return Reply{Text: text}, err
}

func (a waitFor) wait(ctx context.Context, c *call, batch *driver.Batch) (string, error) {
	cond, err := a.condition()
	if err != nil {
		return "", err
	}
	start := time.Now()
	seen, err := c.driver.Wait(ctx, c.who, batch, cond)
	if err != nil && len(seen.Report) > 0 {
		r := desktop.AsRefusal(err)
		return "", r.Code.Errorf("%w. What changed instead:\n%s", r.Cause, c.report(seen.Report, a.WindowID))
	} else if err != nil {
		return "", err
	}
	c.record.Window = seen.Window
	text := fmt.Sprintf("gone after %d ms\n", time.Since(start).Milliseconds())
	if !a.Gone {
		text = fmt.Sprintf("seen after %d ms: %s\n", time.Since(start).Milliseconds(), windowLine(seen.Window))
	}
	printer := c.print
	printer.Query = cmp.Or(a.Text, " ")
	for _, l := range seen.Lines {
		text += printer.Line(l) + "\n"
	}
	return text + c.report(seen.Report, a.WindowID), nil
}

type runSteps struct {
	delivery
	Steps []step `json:"steps" arg:"required" range:"1 64" help:"Each has tool and args. All are checked before the first runs."`
}

// A step is a tool's name and its arguments, which may stand in "args" or beside the name.
type step map[string]json.RawMessage

func (step) schema() *jsonschema.Schema {
	return &jsonschema.Schema{Type: "object", Required: []string{"tool"}, PropertyOrder: []string{"tool", "args"}, Properties: map[string]*jsonschema.Schema{
		"tool": {Type: "string"},
		"args": {Type: "object", Description: "That tool's arguments."},
	}}
}

// A parsedStep is a step that is ready to run.
type parsedStep struct {
	tool      *tool
	arguments json.RawMessage
	inert     []string
	handler
}

// parse checks a step, filling in what the batch says for all of them.
func (a runSteps) parse(s step) (parsedStep, error) {
	var name string
	if json.Unmarshal(s["tool"], &name) != nil {
		return parsedStep{}, desktop.InvalidArguments.Errorf(`it names no tool. Write a step as {"tool": "click", "args": {…}}`)
	}
	args := given(maps.Clone(s))
	delete(args, "tool")
	for _, key := range []string{"args", "arguments"} {
		if nested, ok := s[key]; ok {
			if delete(args, key); string(nested) != "null" && json.Unmarshal(nested, &args) != nil {
				return parsedStep{}, desktop.InvalidArguments.Errorf("its %s is not an object. Give the tool's arguments by name", key)
			}
		}
	}
	args.dropNulls()
	if window, _ := args.windowName(); window == "" && args["window_id"] == nil && args["pid"] == nil {
		args["window_id"], args["pid"] = fmt.Append(nil, a.WindowID), fmt.Append(nil, a.PID)
	}
	if args["delivery_mode"] == nil && a.DeliveryMode != "" && name != "wait_for" {
		args["delivery_mode"] = fmt.Appendf(nil, "%q", a.DeliveryMode)
	}
	t, err := find(All, name)
	if err != nil || !t.isStep() {
		return parsedStep{}, desktop.InvalidArguments.Errorf("%.60q cannot be a step. Use an action, such as click or type_text, or wait_for", name)
	}
	raw, err := json.Marshal(args)
	if err != nil {
		return parsedStep{}, err
	}
	h, inert, err := t.parse(raw)
	window, conflict := args.windowName()
	if err = cmp.Or(err, conflict); err == nil && window == "" && lacksWindow(h) {
		err = desktop.InvalidArguments.Errorf("no window is named. Give run_steps a window_id")
	}
	if args["debug_image_out"] != nil {
		inert = append(inert, "debug_image_out")
	}
	return parsedStep{t, raw, inert, h}, err
}

func lacksWindow(h handler) bool {
	if wait, ok := h.(*waitFor); ok {
		return wait.window() == driver.Target{} && wait.Title == ""
	}
	act, _ := h.(action)
	r, _ := act.request()
	return r.Target == driver.Target{} && r.On.Index == 0
}

func (a runSteps) run(ctx context.Context, c *call) (Reply, error) {
	steps := make([]parsedStep, len(a.Steps))
	for i, s := range a.Steps {
		var err error
		if steps[i], err = a.parse(s); err != nil {
			return Reply{}, desktop.InvalidArguments.Errorf("nothing was done, because of step %d: %w", i+1, desktop.AsRefusal(err).Cause)
		}
	}
	var (
		batch  driver.Batch
		done   strings.Builder
		failed error
		n      int
	)
	for ; n < len(steps) && failed == nil; n++ {
		var text string
		if text, failed = c.step(ctx, &batch, steps[n]); failed == nil {
			fmt.Fprintf(&done, "%d. %s%s\n", n+1, strings.TrimSuffix(text, "\n"), flag(len(steps[n].inert) > 0, "; "+noEffect(steps[n].inert)))
		}
	}
	done.WriteString(c.finish(ctx, &batch, a.WindowID))
	if failed != nil {
		r := desktop.AsRefusal(failed)
		return Reply{}, r.Code.Errorf("step %d of %d (%s) failed and the rest did not run: %w\n%s", n, len(steps), steps[n-1].tool.Name, r.Cause, &done)
	}
	return Reply{Text: done.String()}, nil
}

// finish writes what a batch changed, if the gate still lets that be read.
func (c *call) finish(ctx context.Context, batch *driver.Batch, main desktop.WindowID) string {
	report, err := c.driver.Finish(ctx, c.who, batch)
	return c.report(report, main) + why("changes to show", err)
}

// step runs one step of a batch as a call of its own, and says how it went.
func (c *call) step(ctx context.Context, batch *driver.Batch, s parsedStep) (text string, err error) {
	sub := c.subCall(s.tool.Name, s.arguments)
	defer func() { sub.publish(err) }()
	h, line, err := sub.pin(ctx, s.tool, s.handler, true)
	if err != nil {
		return "", err
	}
	if wait, ok := h.(*waitFor); ok {
		sub.record.ReadOnly = true
		return wait.wait(ctx, sub, batch)
	}
	act, _ := h.(action)
	r, err := act.request()
	if err != nil {
		return "", err
	}
	out, err := sub.act(ctx, batch, r)
	if err != nil {
		return "", err
	}
	return sub.headline(r, out) + flag(line != "", "; in "+line), nil
}

// subCall returns the call for one step, whose record stands in for c's.
func (c *call) subCall(tool string, arguments json.RawMessage) *call {
	c.told = true
	sub := *c
	sub.arguments = arguments
	sub.record = Record{Client: c.record.Client, Tool: tool, Start: time.Now()}
	return &sub
}
