//go:build linux

package wayland

import (
	"context"
	"errors"
	"image"
	"image/draw"
	"image/png"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/godbus/dbus/v5"

	"deskhand/internal/desktop"
)

// bareGNOME is GNOME until the extension starts, as it does when the screen is unlocked.
// It can cut the active window from a picture that the Screenshot portal takes.
type bareGNOME struct {
	*bare
	shell   shell
	portal  *portal
	allowed string // a file that exists once the person has allowed screenshots
	worker  sync.WaitGroup
	asking  atomic.Bool
	denied  atomic.Bool
}

func openBareGNOME(sh shell, apps Apps, tokenFile string) *bareGNOME {
	g := &bareGNOME{
		bare: &bare{lack: noExtension, apps: apps}, shell: sh, portal: newPortal(sh.bus, ""),
		allowed: filepath.Join(filepath.Dir(tokenFile), "portal-screenshots"),
	}
	signals := make(chan *dbus.Signal)
	sh.bus.Signal(signals)
	g.worker.Go(func() {
		for s := range signals {
			g.portal.hear(s)
		}
	})
	return g
}

func (g *bareGNOME) close() {
	_ = g.shell.bus.Close()
	g.portal.close()
	g.worker.Wait()
}

func (g *bareGNOME) Locked(ctx context.Context) (bool, error) {
	if g.shell.extended(ctx) {
		g.shell.conn.Close() // The driver opens the back end anew.
		return false, errExtensionChanged
	}
	return g.shell.Locked(ctx)
}

const orExtension = ". Or, for every window: run `deskhand install gnome`, then log out and in again"

var (
	screenshotsUnasked = lack{noExtension.cause + ", and the person has not been asked for screenshots", "Call check_permissions with prompt set, and have the person allow screenshots" + orExtension}
	screenshotsPending = lack{"GNOME is asking the person whether deskhand may take screenshots", "Choose Allow in GNOME's dialog" + orExtension}
	screenshotsDenied  = lack{"GNOME does not let deskhand take screenshots", "Allow them under Apps in GNOME's Settings, then call check_permissions with prompt set" + orExtension}
)

// consent returns why there are no screenshots, or nil.
func (g *bareGNOME) consent() *lack {
	switch _, err := os.Stat(g.allowed); {
	case g.asking.Load():
		return &screenshotsPending
	case err == nil:
		return nil
	case g.denied.Load():
		return &screenshotsDenied
	default:
		return &screenshotsUnasked
	}
}

func (g *bareGNOME) Checks(ctx context.Context, prompt bool) []desktop.Check {
	if l := g.consent(); prompt && l != nil && l != &screenshotsPending {
		_, _ = g.screenshot(ctx, consentWait) // What follows tells the outcome.
	}
	checks := g.bare.Checks(ctx, prompt)
	for i, c := range checks {
		if c.Ability != desktop.AbilityScreenRecording {
			continue
		}
		checks[i] = desktop.Check{Ability: c.Ability, OK: true, Detail: "the active window only, through the Screenshot portal; `deskhand install gnome` gives every window"}
		if l := g.consent(); l != nil {
			checks[i] = l.check(c.Ability)
		}
	}
	return checks
}

// screenshot returns the whole screen. The request outlasts the wait, since the person may be asked.
func (g *bareGNOME) screenshot(ctx context.Context, wait time.Duration) (img image.Image, err error) {
	var (
		taken   image.Image
		failure error
		turn    sync.Mutex // orders the end of the wait and that of the request
		ended   bool
	)
	done := make(chan struct{})
	g.worker.Go(func() {
		defer close(done)
		results, err := g.portal.request("org.freedesktop.portal.Screenshot.Screenshot", options{}, "")
		if err == nil {
			uri, _ := results["uri"].(string)
			taken, err = takePNG(uri)
		}
		if failure = err; err == nil && os.MkdirAll(filepath.Dir(g.allowed), 0o700) == nil {
			_ = os.WriteFile(g.allowed, nil, 0o600) // Without it the person must call for screenshots again.
		}
		if g.denied.Store(errors.Is(err, errDeclined)); g.denied.Load() {
			_ = os.Remove(g.allowed)
		}
		turn.Lock()
		defer turn.Unlock()
		ended = true
		g.asking.Store(false)
	})
	select {
	case <-done:
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-time.After(wait):
		turn.Lock()
		defer turn.Unlock()
		g.asking.Store(!ended)
		return nil, screenshotsPending.forbid("picture")
	}
	switch {
	case errors.Is(failure, errDeclined):
		return nil, screenshotsDenied.forbid("picture")
	case failure != nil:
		return nil, lack{"GNOME's Screenshot portal failed (" + failure.Error() + ")", noPortal.fix}.refuse("picture")
	default:
		return taken, nil
	}
}

// takePNG reads the file that the portal has made, and removes it: it shows every window.
func takePNG(uri string) (image.Image, error) {
	place, err := url.Parse(uri)
	if err != nil || place.Scheme != "file" {
		return nil, errors.New("it named no file")
	}
	f, err := os.Open(place.Path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if err := os.Remove(place.Path); err != nil {
		return nil, err
	}
	return png.Decode(f)
}

func (g *bareGNOME) stage(ctx context.Context) (stage, error) {
	peer := g.shell.conn.Peer()
	if peer == nil {
		return stage{}, nil
	}
	tops, err := g.apps.Stage(ctx, int(peer.Pid), stageDepth)
	return stageOf(tops), err
}

const (
	// flashLimit is how long GNOME's flash covers the screen after a screenshot.
	flashLimit = 800 * time.Millisecond
	// screenshotLimit allows for a portal that has to start first.
	screenshotLimit = 4 * time.Second
)

// clearStage returns the stage once nothing covers all of it. No event tells of that.
func (g *bareGNOME) clearStage(ctx context.Context) (s stage, err error) {
	for limit := time.Now().Add(flashLimit); err == nil; err = desktop.Pause(ctx, flashLimit/16) {
		if s, err = g.stage(ctx); err != nil || !slices.ContainsFunc(s.above, s.screen.In) || time.Now().After(limit) {
			break
		}
	}
	return s, err
}

func (g *bareGNOME) capture(ctx context.Context, of *shot) (*image.RGBA, error) {
	if l := g.consent(); l != nil {
		return nil, l.forbid("picture")
	}
	p := of.pane
	if !p.Active {
		return nil, g.refuse("picture of a window that is not the active one")
	}
	before, err := g.clearStage(ctx)
	if err != nil {
		return nil, err
	}
	index, area, ok := before.locate(p.Bounds.Size())
	if !ok {
		return nil, g.refuse("way to tell where this window is in a screenshot, unless it is maximized")
	}
	if slices.ContainsFunc(slices.Concat(before.above, before.windows[index+1:]), area.In) {
		return nil, desktop.NotActionable.Errorf("something of GNOME's own, or another window, covers this one. Try again when it has gone")
	}
	screen, err := g.screenshot(ctx, screenshotLimit)
	if err != nil {
		return nil, err
	}
	after, err := g.stage(ctx)
	if err != nil {
		return nil, err
	}
	if !slices.Equal(before.windows, after.windows) || before.screen != after.screen || !isActive(ctx, g.apps, p.Window) {
		return nil, errMoving
	}
	if flash := slices.IndexFunc(after.above, after.screen.In); flash >= 0 {
		after.above = slices.Delete(after.above, flash, flash+1)
	}
	after.above = append(after.above, before.above...)
	if slices.ContainsFunc(before.windows[:index], area.Overlaps) { // Nothing says which window that is.
		for _, o := range of.scene.panes {
			if o.ID != p.ID {
				of.bleeding = append(of.bleeding, o.Window)
			}
		}
	}
	tree, _ := g.apps.Tree(ctx, p.Window, desktop.TreeOptions{}) // Without it the widest shadow is assumed.
	content := scaled(contentOf(tree), float64(area.Dx())/float64(p.Bounds.Dx())).Add(area.Min)
	scale := float64(screen.Bounds().Dx()) / float64(before.screen.Dx())
	img := blankCanvas(scaled(area.Sub(area.Min), scale))
	draw.Draw(img, img.Rect, screen, scaled(area.Sub(before.screen.Min), scale).Min, draw.Over)
	for _, part := range after.foreign(index, area, content) {
		if !part.Empty() {
			draw.Draw(img, scaled(part.Sub(area.Min), scale).Inset(-1), unseen, image.Point{}, draw.Src)
		}
	}
	return img, ctx.Err()
}
