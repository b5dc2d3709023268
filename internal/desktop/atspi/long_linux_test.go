//go:build long

package atspi_test

import (
	"image"
	"testing"

	"deskhand/internal/desktop"
	"deskhand/internal/sandbox"
	"deskhand/internal/testdesk"
)

func TestOtherToolkits(t *testing.T) { tryToolkits(t, testdesk.Qt5, testdesk.Firefox) }

func TestFirefoxPageIsWholeAtTheFirstRead(t *testing.T) { readsPageAtOnce(t, (*testdesk.Desk).Firefox) }

func TestFirefoxKeepsNumbersApart(t *testing.T) {
	keepsNumbersApart(t, (*testdesk.Desk).Firefox, `text "12 30"`)
}

func TestFirefoxLongPageCostsWhatIsInView(t *testing.T) { readsLongPage(t, (*testdesk.Desk).Firefox) }

func TestBoundsAreExactWhenScaled(t *testing.T) {
	for _, c := range []struct {
		toolkit testdesk.Toolkit
		env     string
	}{
		{testdesk.GTK3, "GDK_SCALE=2"},
		{testdesk.GTK4, "GDK_SCALE=2"},
		{testdesk.GTK4, "GTK_CSD=1"},
		{testdesk.Qt5, "QT_SCALE_FACTOR=1.5"},
		{testdesk.Qt6, "QT_SCALE_FACTOR=1.5"},
		{testdesk.Chromium, "GDK_SCALE=2"},
		{testdesk.Chromium, "CHROMIUM_FLAGS=--force-device-scale-factor=1.5"},
		{testdesk.Firefox, "GDK_SCALE=2"},
	} {
		t.Run(string(c.toolkit)+" "+c.env, func(t *testing.T) {
			desk := testdesk.Start(t, sandbox.Options{Size: image.Pt(2600, 1800)})
			probe := desk.Probe(c.toolkit, testdesk.ProbeOptions{Env: []string{c.env}})
			probe.Move(image.Pt(130, 90))
			boundsAreExact(t, trial{subject: open(t, desk, probe.ID), desk: desk, probe: probe})
		})
	}
}

func TestWriterGivesParagraphsAndSelection(t *testing.T) {
	desk := testdesk.Start(t)
	app := desk.Office("--writer", desk.File("letter.fodt", officeFile("text", numbered(300, "<text:p>Paragraph %d.</text:p>"))))
	s := open(t, desk, app.ID)
	root := s.shows(`"Paragraph 1."`, `"Paragraph 2."`)
	lacks(t, root, "Paragraph 200.")
	app.Activate()
	s.click(desk, s.inspectRef(first(root, `textbox "" = "Paragraph 3."`).Ref), 1)
	s.shows(`"Paragraph 3." focused`)
	desk.Person().Press(testdesk.KeyCtrl, 'a')
	s.until(desktop.TreeOptions{Selection: true}, "a selection", func(root *desktop.Element) bool {
		return first(root, `textbox "" = "Paragraph 2."`).Selection == "Paragraph 2."
	})
}
