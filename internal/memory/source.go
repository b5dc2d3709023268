package memory

import (
	"context"
	"errors"
	"strings"

	"deskhand/internal/desktop"
	"deskhand/internal/driver"
	"deskhand/internal/policy"
)

// A Source is the desktop as the sampler sees it, past the policy gate.
type Source interface {
	Glance(ctx context.Context) (driver.Glance, error)
	// Sample reads w, which is in front. What may not be stored is [desktop.Protected].
	Sample(ctx context.Context, w desktop.Window) (Sample, error)
	// Follow is [driver.Driver.Follow].
	Follow(ctx context.Context, w desktop.Window, notify func(desktop.Event)) error
}

// SourceOf returns the desktop that d drives.
func SourceOf(d *driver.Driver) Source { return driverSource{d, new(driver.Client)} }

type driverSource struct {
	driver *driver.Driver
	client *driver.Client
}

func (s driverSource) Glance(ctx context.Context) (driver.Glance, error) {
	return s.driver.Glance(ctx, s.client)
}

func (s driverSource) Follow(ctx context.Context, w desktop.Window, notify func(desktop.Event)) error {
	return s.driver.Follow(ctx, s.client, w, notify)
}

var errMoved = errors.New("another window came to the front")

func (s driverSource) Sample(ctx context.Context, w desktop.Window) (Sample, error) {
	r, err := s.driver.Front(ctx, s.client, driver.FrontOptions{Gently: true})
	if err != nil {
		return Sample{}, err
	}
	if r.Window.ID != w.ID {
		return Sample{}, errMoved
	}
	if err := policy.Remember(r.Window, r.Tree); err != nil {
		return Sample{}, err
	}
	return Sample{Place{r.Window.App, r.Window.AppID, title(r), r.URL}, r.Text}, nil
}

// title prefers the name of a page to a window title that lacks it. Browsers
// retitle late, so that one may still name an excluded site.
func title(r *driver.Reading) string {
	for e := range r.Tree.All() {
		if e.Role == desktop.Document && e.URL == r.URL && policy.IsBrowser(r.Window) && !strings.Contains(r.Window.Title, e.Name) {
			return e.Name
		} else if e.Role == desktop.Document {
			break
		}
	}
	return r.Window.Title
}
