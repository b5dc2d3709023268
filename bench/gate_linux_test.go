package bench

import (
	"context"
	"errors"
	"fmt"
	"os"
	"testing"
	"time"

	"deskhand/internal/config"
	"deskhand/internal/desktop"
	"deskhand/internal/desktop/freedesktop"
	"deskhand/internal/policy"
)

// BenchmarkGate times the gate's part of a click in a browser window of 500
// elements, with 20 apps and 20 sites excluded in a real settings file.
func BenchmarkGate(b *testing.B) {
	store := config.Open(config.In(b.TempDir()))
	if err := store.Update(func(s *config.Settings) {
		for i := range 20 {
			s.ExcludeApps, s.ExcludeSites = append(s.ExcludeApps, fmt.Sprint("app", i)), append(s.ExcludeSites, fmt.Sprint("site", i, ".example"))
		}
	}); err != nil {
		b.Fatal(err)
	}
	page := &desktop.Element{Role: desktop.Document, URL: "https://shop.example/cart"}
	for i := range 500 {
		role := []desktop.Role{desktop.Textbox, desktop.Button, desktop.Link, desktop.Text, desktop.Text}[i%5]
		page.Children = append(page.Children, &desktop.Element{Ref: desktop.Ref(fmt.Sprint(i)), Role: role, Name: fmt.Sprint("Delivery address ", i), Value: "Some text"})
	}
	gate, w := policy.NewGate(store), desktop.Window{App: "chromium", AppID: "Chromium", Title: "Cart"}
	var secrets policy.Secrets
	pass := func(ctx context.Context) {
		// The tool and then the driver enter, and the window is read before and after.
		for range 2 {
			_, rules, leave, err := gate.Enter(ctx, nil)
			if err != nil {
				b.Fatal(err)
			}
			secrets.Scrub(page)
			if err := errors.Join(rules.Drive(w, 0), rules.Content(w, page), policy.Prompt(w, page)); err != nil {
				b.Fatal(err)
			}
			leave()
		}
		for pid := os.Getpid(); pid > 1; { // Which process is the agent's host?
			p, _ := freedesktop.Processes{}.Process(pid)
			pid = p.Parent
		}
	}
	times := make([]time.Duration, 501)
	for i := range times {
		times[i] = timed(func() { pass(b.Context()) })
	}
	limit("The gate's part of a click", "%.2f ms", 1000*median(times).Seconds(), 0, 1)
}
