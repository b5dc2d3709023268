package atspi

import (
	"strconv"
	"strings"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/atspi/wire"
)

// A target is what a [desktop.Ref] names: an object, or a part of one that has no
// lasting object of its own.
type target struct {
	address
	part part
	args []int
}

type part string

const (
	wholeObject  part = ""
	rowOfCell    part = "row"   // the made-up row whose first cell is the object
	sheetRow     part = "line"  // a row of a sheet: its number
	sheetCell    part = "cell"  // a cell of a sheet: its row and column
	sheetFormula part = "sum"   // the formula of such a cell
	muteMenu     part = "menu"  // an open menu of the frame that the app does not expose
	fileName     part = "file"  // a file that the object shows and does not expose: its name's checksum
	textRun      part = "run"   // the object's text before a child: that child's index
	textLeaves   part = "texts" // the object and the text objects after it: how many in all
)

// arity returns how many numbers a part takes, or -1 if it is none.
func (p part) arity() int {
	switch p {
	case wholeObject, rowOfCell, muteMenu:
		return 0
	case sheetRow, fileName, textRun, textLeaves:
		return 1
	case sheetCell, sheetFormula:
		return 2
	default:
		return -1
	}
}

func (t target) ref(era int) desktop.Ref {
	fields := []string{strconv.Itoa(era), t.bus, strings.TrimPrefix(t.path, objectPrefix), string(t.part)}
	for _, arg := range t.args {
		fields = append(fields, strconv.Itoa(arg))
	}
	return desktop.Ref(strings.Join(fields, " "))
}

// parseRef refuses a ref of another era, whose names may have been given out again.
func parseRef(ref desktop.Ref, era int) (target, bool) {
	fields := strings.Split(string(ref), " ")
	if len(fields) < 4 || fields[0] != strconv.Itoa(era) || !uniqueName(fields[1]) {
		return target{}, false
	}
	t := target{address: address{fields[1], fields[2]}, part: part(fields[3])}
	if !strings.HasPrefix(t.path, "/") {
		t.path = objectPrefix + t.path
	}
	for _, field := range fields[4:] {
		arg, err := strconv.ParseUint(field, 10, 31)
		if err != nil {
			return target{}, false
		}
		t.args = append(t.args, int(arg))
	}
	return t, wire.ValidPath(t.path) && len(t.args) == t.part.arity()
}

func uniqueName(s string) bool {
	major, minor, _ := strings.Cut(strings.TrimPrefix(s, ":"), ".")
	digits := func(s string) bool { return s != "" && len(s) < 20 && strings.Trim(s, "0123456789") == "" }
	return strings.HasPrefix(s, ":") && digits(major) && digits(minor)
}

func (o object) ref(p part, args ...int) desktop.Ref {
	return target{o.address, p, args}.ref(o.app.bus.era)
}
