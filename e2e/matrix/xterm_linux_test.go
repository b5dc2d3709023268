//go:build long

package matrix

import (
	"image"
	"os"
	"regexp"
	"strings"
	"testing"

	"deskhand/internal/testdesk"
)

// openXterm starts a red terminal that writes its keys and mouse reports to a file.
func openXterm(t *testing.T, desk *testdesk.Desk) (testdesk.Window, []Action) {
	log := desk.File("input", "")
	app := desk.Xterm("sh", "-c", `stty raw -echo; printf '\033[?1002h\033[?1006h\033]11;#ff0000\007'; printf ready >"$0"; cat >>"$0"`, log)
	read := func() string { data, _ := os.ReadFile(log); return string(data) }
	testdesk.EventuallyEqual(t, "the terminal's log", "ready", read)

	// A report becomes its button's code and M for a press or m for a release.
	report, moves := regexp.MustCompile("\x1b\\[<(\\d+);\\d+;\\d+([Mm])"), regexp.MustCompile("(32M )+")
	action := func(name, want string, try func(*trial)) Action {
		return Action{name, func(c *trial) {
			before := len(read())
			try(c)
			sees(c, "the terminal's input", want, func() string {
				return moves.ReplaceAllString(report.ReplaceAllString(read()[before:], "$1$2 "), "32M ")
			})
		}}
	}
	spot := image.Pt(100, 100)
	click := func(button string, count int) func(*trial) {
		return func(c *trial) { c.at(spot, "click", clickArgs(button, count)) }
	}
	return app.Window, []Action{
		action(rowPicture, "", func(c *trial) {
			sees(c, "whether the picture is red", true, func() bool { return spot.In(RedDot(c.Driver.Picture(c.t, c.Window))) })
		}),
		action(rowText, sample, func(c *trial) { c.call("type_text", testdesk.Args{"text": sample}) }),
		action(rowKey, "\x1b[A", func(c *trial) { c.key("up") }),
		action(rowChord, "\x01", func(c *trial) { c.call("hotkey", testdesk.Args{"keys": []string{"ctrl", "a"}}) }),
		action(rowClick, "0M 0m ", click("left", 1)),
		action(rowMiddle, "1M 1m ", click("middle", 1)),
		action(rowRight, "2M 2m ", click("right", 1)),
		action(rowDouble, strings.Repeat("0M 0m ", 2), click("left", 2)),
		action(rowTriple, strings.Repeat("0M 0m ", 3), click("left", 3)),
		action(rowTwoClicks, strings.Repeat("0M 0m ", 2), func(c *trial) { click("left", 1)(c); click("left", 1)(c) }),
		// The terminal keeps ctrl and shift for itself.
		action(rowModifier, "8M 8m ", func(c *trial) { c.at(spot, "click", testdesk.Args{"modifier": []string{"alt"}}) }),
		action(rowScroll, strings.Repeat("65M ", 3), func(c *trial) { c.at(spot, "scroll", testdesk.Args{"direction": "down", "amount": 3}) }),
		action(rowDrag, "0M 32M 0m ", func(c *trial) { c.drag(spot, spot.Mul(2)) }),
	}
}
