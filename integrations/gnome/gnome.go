// Package gnome holds the GNOME Shell extension that the Wayland back end talks to.
package gnome

import "embed"

// UUID is the extension's name in GNOME's settings, and that of its installed folder.
const UUID = "deskhand@deskhand"

// Files has the extension in its folder "extension".
//
//go:embed extension
var Files embed.FS
