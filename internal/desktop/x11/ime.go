//go:build linux

package x11

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"regexp"

	"github.com/jezek/xgb/xproto"
)

// composer matches the command lines of input methods that may turn letters into
// other text. IBus always runs on GNOME, and starts an engine only when it is chosen.
var composer = regexp.MustCompile(`ibus[^\x00]*engine|^([^\x00]*/)?(fcitx5?|uim-xim|scim|kime|nimf|gcin|hime)\x00`)

// hasInputMethod reports whether keys pass through an input method on this desktop.
// Each announces itself on the root for the sake of old apps.
func (c *conn) hasInputMethod(ctx context.Context) bool {
	servers := c.named(c.root, "XIM_SERVERS")
	return c.sync(ctx) == nil && len(servers.bytes()) > 0
}

// composes reports whether the input method may be one that composes.
func composes() bool {
	files, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, file := range files {
		if line, _ := os.ReadFile(file); composer.Match(line) && !bytes.Contains(line, []byte("ibus-engine-simple")) {
			return true
		}
	}
	return false
}

// pastComposers returns the other keysym that a Latin-1 character has. Apps read
// it as the same character, and input methods let it pass. A space stays as it is,
// since it also presses buttons.
func pastComposers(symbol xproto.Keysym) xproto.Keysym {
	const codePoint = 0x01000000
	if symbol == ' ' {
		return symbol
	}
	return symbol | codePoint
}
