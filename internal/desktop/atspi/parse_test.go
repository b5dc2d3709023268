package atspi

import (
	"image"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"deskhand/internal/desktop"
)

func TestACellAddressGivesItsPlaceBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		row, column := rapid.IntRange(0, 1<<20).Draw(t, "row"), rapid.IntRange(0, 1<<14).Draw(t, "column")
		if r, c := parseCellAddress(strings.ToLower(cellAddress(row, column))); r != row || c != column {
			t.Fatalf("%s is row %d, column %d", cellAddress(row, column), r, c)
		}
	})
	for _, s := range []string{"", "A", "7", "A0", "A01", "ABCD1", "A1:B2", "R1C1", "A+1", "ı1", "ſſ1", "ɐɐɐɐɐ1"} {
		if row, _ := parseCellAddress(s); row >= 0 {
			t.Errorf("%q is taken for an address", s)
		}
	}
}

func TestARefGivesItsTargetBackInItsOwnEraOnly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := target{
			address: address{":1.7", rapid.SampledFrom([]string{objectPrefix + "12", rootPath, "/org/gtk/a11y/x_1"}).Draw(t, "path")},
			part:    rapid.SampledFrom([]part{wholeObject, rowOfCell, sheetRow, sheetCell, sheetFormula, muteMenu, textRun, textLeaves}).Draw(t, "part"),
		}
		want.args = rapid.SliceOfN(rapid.IntRange(0, 1<<30), want.part.arity(), want.part.arity()).Draw(t, "args")
		got, ok := parseRef(want.ref(3), 3)
		if !ok || got.address != want.address || got.part != want.part || !slices.Equal(got.args, want.args) {
			t.Fatalf("%q gives %+v", want.ref(3), got)
		}
		for _, bad := range []desktop.Ref{want.ref(2), want.ref(3) + " 1", desktop.Ref(rapid.String().Draw(t, "junk"))} {
			if _, ok := parseRef(bad, 3); ok {
				t.Fatalf("%q is accepted", bad)
			}
		}
	})
}

func TestAGridIsReadByLinesInAnyOrderOfMaking(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var grid []image.Rectangle
		columns := rapid.IntRange(1, 5).Draw(t, "columns")
		for i := range rapid.IntRange(1, 20).Draw(t, "widgets") {
			// Widgets of a line differ in height, and are centred on it.
			half := rapid.IntRange(4, 15).Draw(t, "half")
			grid = append(grid, image.Rect(0, -half, 40, half).Add(image.Pt(i%columns*50, i/columns*40)))
		}
		made := rapid.Permutation(grid).Draw(t, "made")
		for place, i := range readingOrder(made) {
			if made[i] != grid[place] {
				t.Fatalf("place %d has %v, want %v", place, made[i], grid[place])
			}
		}
	})
}
