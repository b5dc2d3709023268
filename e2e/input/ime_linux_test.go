//go:build long

package input

import (
	"strings"
	"testing"

	"deskhand/internal/sandbox"
	"deskhand/internal/testdesk"
)

func pinyinScene(t *testing.T) scene {
	t.Helper()
	s := newScene(t, sandbox.Options{Env: []string{"GTK_IM_MODULE=ibus", "QT_IM_MODULE=ibus", "XMODIFIERS=@im=ibus"}})
	daemon := s.Command("ibus-daemon", "--xim", "--panel=disable", "--emoji-extension=disable", "--config=/usr/libexec/ibus-memconf")
	if err := daemon.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup((&testdesk.App{Cmd: daemon}).Kill)
	testdesk.Eventually(t, "the Pinyin engine", func() bool {
		_ = s.Command("ibus", "engine", "libpinyin").Run() // It fails over the layout, after it has chosen the engine.
		engine, _ := s.Command("ibus", "engine").Output()
		return strings.Contains(string(engine), "libpinyin")
	})
	return s
}

func TestTextIsExactUnderAnInputMethod(t *testing.T) {
	for _, toolkit := range toolkits {
		t.Run(string(toolkit), func(t *testing.T) {
			s := pinyinScene(t)
			p := s.behind(toolkit)
			composes := func() {
				p.FocusWidget("name")
				p.Activate()
				testdesk.Eventually(s.t, "the person's keys to be composed", func() bool {
					p.SetText("name", "")
					s.Person().Type("nihao ") // The engine takes a moment to follow the focus.
					return p.AwaitState("the word", func(got testdesk.State) bool { return strings.TrimRight(got.Name, "nihao") != "" }).Name == "你好"
				})
				s.pad.Activate()
			}
			composes()
			s.types(p, mixed+" nihao shijie, aaaaaaaa abababab.")
			composes()
		})
	}
}
