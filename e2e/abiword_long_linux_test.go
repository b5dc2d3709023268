//go:build long

package e2e

import (
	"os"
	"strings"
	"testing"

	"deskhand/internal/testdesk"
)

func TestAnAppThatReadsTheKeymapOfOurSeatGetsCharactersOutsideTheLayout(t *testing.T) {
	const text = "Hello wörld αβγ 日本"
	desk := testdesk.Start(t)
	file := desk.File("letter.abw", `<abiword><section><p></p></section></abiword>`)
	window := desk.Launch("abiword", file).Window
	desk.Pad()
	agent := desk.Deskhand().Connect()
	agent.Read(window.ID, "canvas")
	agent.Do("type_text", on(window.ID, "text", text))
	agent.Do("invoke_menu", on(window.ID, "path", []string{"File", "Save"}))
	testdesk.Eventually(t, "the text to be saved", func() bool {
		saved, _ := os.ReadFile(file)
		return strings.Contains(string(saved), text)
	})
}
