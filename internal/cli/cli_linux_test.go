package cli

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"deskhand/internal/config"
	"deskhand/internal/daemon"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"deskhand": func() { os.Exit(Main()) }})
}

// The scripts run the real program and its real daemon, with no desktop.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, "home")
			env.Setenv(config.HomeVariable, home)
			env.Setenv("DISPLAY", "")
			env.Setenv("WAYLAND_DISPLAY", "")
			env.Defer(func() { _, _ = daemon.At(config.In(home), nil, daemon.Build{}).Stop(context.Background()) })
			return nil
		},
	})
}
