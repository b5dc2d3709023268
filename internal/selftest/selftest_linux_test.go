package selftest

import (
	"context"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/native"
	"deskhand/internal/testdesk"
)

func openPrivateDesktop(t *testing.T) *desktop.Backend {
	t.Helper()
	for _, pair := range testdesk.Start(t).Env() {
		name, value, _ := strings.Cut(pair, "=")
		t.Setenv(name, value)
	}
	b, err := native.Open(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = b.Close() })
	return b
}

func showPlain() error {
	var l look
	if err := json.NewDecoder(os.Stdin).Decode(&l); err != nil {
		return err
	}
	return showPlainWindow(l, &reporter{out: os.Stdout})
}

var _ = addWindow("plain", showPlain)

func TestEveryAbilityWorksOnX11(t *testing.T) {
	b := openPrivateDesktop(t)
	for kind, absent := range map[string][]string{"usual": nil, "plain": {"read the tree", "press an element", "set a value", "change events"}} {
		report := Run(t.Context(), b, windowCommand(kind))
		t.Log(report)
		for _, r := range report.Results {
			if want := map[bool]Outcome{false: Passed, true: Absent}[slices.Contains(absent, r.Ability)]; r.Outcome != want {
				t.Errorf("%s window: %+v", kind, r)
			}
		}
	}
}

// A boaster reports every action as done and does none. It ends the wait for the effect.
type boaster struct{ giveUp func() }

func (b boaster) Act(context.Context, desktop.Window, desktop.Ref, desktop.Action, string) error {
	b.giveUp()
	return nil
}

func TestAClaimThatTheWindowDoesNotBearOutFails(t *testing.T) {
	run := &test{Backend: openPrivateDesktop(t), command: windowCommand("usual")}
	defer run.finish(t.Context(), nil)
	for _, s := range run.steps()[:2] {
		if r := s.run(t.Context()); r.Outcome != Passed {
			t.Fatalf("%+v", r)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	run.Actor = boaster{cancel}
	if r := (step{"press", run.inBackground(run.press)}).run(ctx); r.Outcome != Failed || !strings.Contains(r.Detail, "0 presses") {
		t.Errorf("%+v", r)
	}
}
