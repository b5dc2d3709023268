package tools

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"deskhand/internal/desktop"
	"deskhand/internal/driver"
)

// target is the arguments that name a window.
type target struct {
	WindowID desktop.WindowID `json:"window_id"`
	Window   string           `json:"window" help:"In place of window_id: an app's name, or a part of a title."`
	PID      int              `json:"pid" arg:"unlisted" range:"0 " doc:"The window's process. Alone, it means that process's only window, or the one last observed."`
}

// window is for a handler, which runs after [call.pin].
func (t target) window() driver.Target { return driver.Target{WindowID: t.WindowID, PID: t.PID} }

// windowName returns the argument window, or "" if there is none.
func (g given) windowName() (name string, err error) {
	if g["window"] == nil {
		return "", nil
	}
	_ = json.Unmarshal(g["window"], &name) // Its type has been checked.
	switch {
	case strings.TrimSpace(name) == "":
		return "", nil
	case g["window_id"] != nil && string(g["window_id"]) != "0" || g["pid"] != nil && string(g["pid"]) != "0":
		return "", desktop.InvalidArguments.Errorf("window and window_id or pid each name a window. Give only one of them")
	}
	return name, nil
}

// pin replaces the argument window by the id of the window that it names, so that
// a call stays with that one when titles change. It returns the line that tells the
// agent which it was, or "" if h, which was parsed from c.arguments, has no such argument.
func (c *call) pin(ctx context.Context, t *tool, h handler, step bool) (_ handler, line string, err error) {
	var args given
	_ = json.Unmarshal(c.arguments, &args) // They have been parsed, or are empty.
	args.dropNulls()
	name, err := args.windowName()
	if name == "" {
		return h, "", err
	}
	w, err := c.driver.Find(ctx, c.who, name, step)
	if err != nil {
		return nil, "", err
	}
	delete(args, "window")
	args["window_id"] = fmt.Append(nil, w.ID)
	if c.arguments, err = json.Marshal(args); err != nil {
		return nil, "", err
	}
	h, _, err = t.parse(c.arguments)
	return h, windowLine(w), err
}
