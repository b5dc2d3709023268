//go:build linux

package x11

import (
	"context"
	"slices"
	"strings"

	"github.com/jezek/xgb/xproto"

	"deskhand/internal/desktop"
)

var pictureExtensions = []string{extComposite, extDamage}

// Checks implements [desktop.Checker].
func (d *Display) Checks(ctx context.Context, _ bool) []desktop.Check {
	return []desktop.Check{
		d.checkManager(ctx),
		d.checkExtensions(desktop.AbilityScreenRecording, "pictures of covered windows too", pictureExtensions),
		d.checkExtensions(desktop.AbilityInput, "through XTEST", inputExtensions),
		d.checkExtensions(desktop.AbilityBackgroundInput, "through a pointer and keyboard of deskhand's own", inputExtensions),
	}
}

func (d *Display) checkExtensions(ability, detail string, needed []string) desktop.Check {
	missing := strings.Join(slices.DeleteFunc(slices.Clone(needed), func(name string) bool { return d.c.has(name) }), ", ")
	if missing == "" {
		return desktop.Check{Ability: ability, OK: true, Detail: detail}
	}
	return desktop.Check{
		Ability: ability, Detail: "the X server lacks the extension " + missing,
		Fix: "Turn it on in the X server's settings, or work on a private desktop with `deskhand mcp --sandbox`",
	}
}

func (d *Display) checkManager(ctx context.Context) desktop.Check {
	c := d.c
	check := desktop.Check{Ability: "windows", OK: true, Detail: "X11 display " + d.opts.Display}
	manager := c.named(c.root, "_NET_SUPPORTING_WM_CHECK")
	if err := c.sync(ctx); err != nil {
		return desktop.Check{Ability: check.Ability, Detail: "the X server does not answer", Fix: "Log in to the desktop again"}
	}
	name := c.named(first[xproto.Window](manager), "_NET_WM_NAME")
	if c.sync(ctx) == nil {
		if manager := decodeText(name.bytes()); manager != "" {
			check.Detail += " under " + manager
		}
	}
	return check
}
