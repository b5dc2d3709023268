package autostart

import (
	"encoding/xml"
	"slices"
	"strings"
	"testing"
)

func TestPathsStayTextInEveryEntry(t *testing.T) {
	const program, home = `/a b/100%&<$x>/deskhand`, `DESKHAND_HOME=/h\'`
	for goos, want := range map[string]string{
		"linux":   `Exec="env" "DESKHAND_HOME=/h\\\\'" "/a b/100%%&<\\$x>/deskhand" daemon` + "\n",
		"windows": `set "DESKHAND_HOME=/h\'"` + "\r\n" + `"/a b/100%%&<$x>/deskhand" daemon --detach`,
	} {
		if got, err := entry(goos, program, []string{home}); err != nil || !strings.Contains(got, want) {
			t.Errorf("%s: got %s, %v; want %s", goos, got, err, want)
		}
	}
	text, _ := entry("darwin", program, []string{home})
	var plist struct {
		Arguments []string `xml:"dict>array>string"`
		Home      string   `xml:"dict>dict>string"`
	}
	if err := xml.Unmarshal([]byte(text), &plist); err != nil || !slices.Equal(plist.Arguments, []string{program, "daemon"}) || plist.Home != `/h\'` {
		t.Errorf("darwin: got %+v, %v", plist, err)
	}
	if _, err := entry("linux", "/a\nHidden=true", nil); err == nil {
		t.Error("a line break was accepted")
	}
}
