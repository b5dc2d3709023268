package mockdsh

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"deskhand/internal/testdesk"
)

// Options is how the host is set up.
type Options struct {
	Config     map[string]any `json:"config"`     // the plugin's settings
	SlotHolder string         `json:"slotHolder"` // a plugin that has claimed computer use
	Cookie     string         `json:"cookie"`     // if set, the host has a login, as DSH 0.1.5 does
	Env        []string       `json:"-"`
}

// A Host is the stand-in with the plugin loaded.
type Host struct {
	Cmd *exec.Cmd
	tb  testing.TB
	in  *json.Encoder
	out *json.Decoder
}

// Start loads the plugin for an installation. The test fails if unloading it does not let the host end.
func Start(tb testing.TB, hand *testdesk.Deskhand, opts Options) *Host {
	tb.Helper()
	h := &Host{tb: tb}
	setup, err := json.Marshal(opts)
	h.check(err)
	h.Cmd = exec.Command("node", filepath.Join(testdesk.Module(), "e2e", "mockdsh", "host.js"), string(setup))
	h.Cmd.Env = append(append(hand.Command().Env, "DESKHAND_BIN="+testdesk.Binary(tb)), opts.Env...)
	h.Cmd.Stderr = tb.Output()
	in, err := h.Cmd.StdinPipe()
	h.check(err)
	out, err := h.Cmd.StdoutPipe()
	h.check(err)
	h.check(h.Cmd.Start())
	h.in, h.out = json.NewEncoder(in), json.NewDecoder(out)
	tb.Cleanup(func() {
		defer h.deadline().Stop()
		h.check(errors.Join(in.Close(), h.Cmd.Wait()))
	})
	return h
}

func (h *Host) check(err error) {
	h.tb.Helper()
	if err != nil {
		h.tb.Fatal(err)
	}
}

func (h *Host) deadline() *time.Timer {
	return time.AfterFunc(testdesk.Patience, func() { _ = h.Cmd.Process.Signal(os.Kill) })
}

// Ask runs one of the commands of host.js and stores its value in result. It returns what the plugin threw.
func (h *Host) Ask(command string, args, result any) (thrown string) {
	h.tb.Helper()
	defer h.deadline().Stop()
	h.check(h.in.Encode([]any{command, args}))
	answer := struct {
		Value any
		Error string
	}{Value: result}
	h.check(h.out.Decode(&answer))
	return answer.Error
}

// A Result is what the model gets from a tool.
type Result struct {
	Text    string
	Picture []byte
	Error   string
}

// Call runs a tool for a model that takes pictures.
func (h *Host) Call(tool string, args testdesk.Args) (r Result) {
	h.tb.Helper()
	r.Error = h.Ask("call", testdesk.Args{"name": tool, "args": args, "model": "image"}, &r)
	return r
}
