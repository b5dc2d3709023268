package shape

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"pgregory.net/rapid"

	"deskhand/internal/desktop"
)

func TestAnOffsetInUnitsNamesTheSamePlaceInRunes(t *testing.T) {
	pieces := rapid.SliceOf(rapid.SampledFrom([]string{"a", "é", "你", "🙂", "\r\n", "\n"}))
	rapid.Check(t, func(t *rapid.T) {
		before, after := pieces.Draw(t, "before"), pieces.Draw(t, "after")
		units := func(pieces []string) []uint16 { return utf16.Encode([]rune(strings.Join(pieces, ""))) }
		if got := Offset(units(slices.Concat(before, after)), len(units(before))); got != len(before) {
			t.Fatalf("got %d", got)
		}
	})
}

func TestWhatIsLeftOutIsCounted(t *testing.T) {
	states := rapid.SliceOf(rapid.SampledFrom([]desktop.State{0, desktop.Offscreen, desktop.Offscreen | desktop.Focused}))
	rapid.Check(t, func(t *rapid.T) {
		list := &desktop.Element{Role: desktop.List}
		var want []*desktop.Element
		for _, state := range states.Draw(t, "states") {
			item := &desktop.Element{Role: desktop.ListItem, State: state}
			if list.Children = append(list.Children, item); state != desktop.Offscreen {
				want = append(want, item)
			}
		}
		count := len(list.Children)
		if Showing(list); !slices.Equal(list.Children, want) || list.Before+len(want)+list.After != count {
			t.Fatalf("%d of %d are left in %+v", len(list.Children), count, list)
		}
	})
}

func TestALabelIsWhatThePersonSees(t *testing.T) {
	for text, want := range map[string]string{"&Open\tCtrl+O": "Open", "R&&D": "R&D", "&&&x": "&x", "文件(&F)": "文件(F)"} {
		if got := Label(text); got != want {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
}

func TestOnlyAnAddressIsAURL(t *testing.T) {
	for value, want := range map[string]bool{"https://a.test/": true, "about:blank": true, `c:\notes`: false, "Note: milk": false, "a:b\nc": false, "": false} {
		if IsURL(value) != want {
			t.Errorf("%q is a URL: %v", value, !want)
		}
	}
}
