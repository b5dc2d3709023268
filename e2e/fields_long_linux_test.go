//go:build long

package e2e

import (
	"fmt"
	"image"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"deskhand/internal/desktop"
	"deskhand/internal/testdesk"
)

func TestTextGoesToWritersCaretAndNewlinesMakeParagraphs(t *testing.T) {
	desk := testdesk.Start(t)
	writer := desk.Office("--writer")
	desk.Pad()
	agent := desk.Deskhand().Connect()
	file := filepath.Join(desk.Dir(), "notes.fodt")
	agent.Read(writer.ID, "textbox")
	agent.Do("type_text", on(writer.ID, "text", "Five"))
	agent.Do("run_steps", on(writer.ID, "steps", []any{
		testdesk.Step("invoke_menu", "path", []string{"File", "Save As"}),
		testdesk.Step("set_value", "role", "textbox", "name", "Name", "value", file),
		testdesk.Step("click", "role", "button", "name", "Save"),
		testdesk.Step("wait_for", "title", "notes.fodt"),
	}))
	agent.Do("press_key", on(writer.ID, "key", "return"))
	long := "Six" + strings.Repeat(" and", 60)
	agent.Do("type_text", on(writer.ID, "text", long+"\nSeven\nEight"))
	agent.Do("type_text", on(writer.ID, "element_index", agent.Read(writer.ID, "Eight").Index(`"Six and`), "text", " more"))
	agent.Do("press_key", on(writer.ID, "key", "ctrl+s"))
	testdesk.Eventually(t, "four saved paragraphs", func() bool {
		saved, _ := os.ReadFile(file)
		for _, word := range []string{"Five", long + " more", "Seven", "Eight"} {
			if !strings.Contains(string(saved), ">"+word+"</text:p>") {
				return false
			}
		}
		return !strings.Contains(string(saved), "line-break/>")
	})
}

func TestADateFieldIsFilledPartByPart(t *testing.T) {
	desk := testdesk.Start(t)
	agent := desk.Deskhand().Connect()
	url := desk.Serve(`<title>Trip</title><input type=date aria-label=Leaving oninput="document.title = 'On ' + value"><input type=password>`)
	for _, open := range []func(string, ...string) *testdesk.App{desk.Firefox, desk.Chromium} {
		page := open(url)
		pad, read := desk.Pad(), agent.Read(page.ID, "Year")
		for _, part := range [][2]string{{"Month", "03"}, {"Day", "15"}, {"Year", "2027"}} {
			says(t, agent.Do("set_value", on(page.ID, "element_index", read.Index(`spinbutton "`+part[0]), "value", part[1])), "confirmed")
		}
		desk.AwaitWindow("On 2027-03-15")
		page.Kill()
		pad.Kill()
	}
}

func TestARecordingKeepsInputThatReadBackDifferently(t *testing.T) {
	desk := testdesk.Start(t)
	agent, dir := desk.Deskhand().Connect(), filepath.Join(desk.Dir(), "run")
	open := func() *testdesk.App {
		page := desk.Chromium(desk.Serve(`<title>Codes</title><input aria-label=Code oninput="value = value.toUpperCase()" onchange="document.title = 'Got ' + value">`))
		agent.Read(page.ID, `"Code"`)
		return page
	}
	page := open()
	agent.Do("start_recording", testdesk.Args{"output_dir": dir})
	agent.Refused(desktop.Mismatch, "type_text", on(page.ID, "name", "Code", "text", "abc"))
	agent.Do("press_key", on(page.ID, "key", "return"))
	agent.Do("stop_recording", nil)
	page.Kill()
	open()
	says(t, agent.Do("replay_trajectory", testdesk.Args{"dir": dir}), "replayed 2 of 2")
	desk.AwaitWindow("Got ABC")
}

func TestACardFieldIsPaintedOverRightAfterAScroll(t *testing.T) {
	desk := testdesk.Start(t)
	agent := desk.Deskhand().Connect()
	page := desk.Chromium(desk.Serve(`<title>At 0</title><body style="height:9000px" onkeydown="
		scrollTo(0, scrollY ? 0 : 150); requestAnimationFrame(() => document.title = 'At ' + ++turns)"><script>turns = 0</script>
		<input name=cc_number aria-label=Digits value=4111 style="margin-top:300px; border:3px solid #fff; background:#f00">`))
	page.Activate()
	agent.Read(page.ID, "Digits")
	for turn := range 6 {
		desk.Person().Type("x")
		desk.AwaitWindow(fmt.Sprint("At ", turn+1))
		if showsRed(agent.Do("get_window_state", on(page.ID)).Picture()) {
			t.Fatalf("the field shows after scroll %d", turn+1)
		}
	}
}

func TestACardFieldThatWasNeverSeenIsPaintedOverAsItComesIntoView(t *testing.T) {
	desk := testdesk.Start(t)
	hand := desk.Deskhand()
	page := desk.Chromium(desk.Serve(`<body style="height:9000px" onkeydown="
		scrollY > 99 ? scrollTo(0, 0) : (scrollBy(0, 5), setTimeout(() => scrollTo(0, 3000), 150))">Checkout
		<input name=cc_number aria-label=Digits value=4111 style="position:absolute; top:3200px; border:3px solid #fff; background:#f00">`))
	page.Activate()
	for round := range 3 {
		agent := hand.Connect()
		if top := agent.Read(page.ID, "Checkout"); strings.Contains(top.Text, "Digits") {
			t.Fatalf("the field was seen:\n%s", top.Text)
		}
		desk.Person().Type("x")
		testdesk.Eventually(t, "the field on the screen", func() bool { return showsRed(desk.Screenshot()) })
		if showsRed(agent.Do("get_window_state", on(page.ID)).Picture()) {
			t.Fatalf("the field shows in round %d", round)
		}
		desk.Person().Type("x")
		agent.Read(page.ID, "Checkout")
		hand.Run("stop") // The next daemon knows nothing of the field.
	}
}

func showsRed(img image.Image) bool {
	for y := range img.Bounds().Dy() {
		for x := range img.Bounds().Dx() {
			if r, g, b, _ := img.At(x, y).RGBA(); r > 0xf000 && g < 0x1000 && b < 0x1000 {
				return true
			}
		}
	}
	return false
}
