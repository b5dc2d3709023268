package freedesktop

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

const header = "[Desktop Entry]\nType=Application\nName=My\\sApp\nIcon=pen\n"

var commands = map[string][]string{
	`edit %F`:                               {"edit", "-n", "/a b", "/c"},
	`edit`:                                  {"edit", "-n", "/a b", "/c"},
	`edit %u --last %U`:                     {"edit", "-n", "/a b", "/c", "--last"},
	"edit\t--zoom=100%% %d %f":              {"edit", "--zoom=100%", "-n", "/a b", "/c"},
	`edit --open=%u`:                        {"edit", "--open=/a b", "-n", "/c"},
	`edit -qwindowtitle %c %i %U`:           {"edit", "-qwindowtitle", "My App", "--icon", "pen", "-n", "/a b", "/c"},
	`"/opt/My App/edit" "" "a \\"b\\" \\$"`: {"/opt/My App/edit", "", `a "b" $`, "-n", "/a b", "/c"},
	`sh -c 'exec edit "$@"' sh %F`:          {"sh", "-c", `exec edit "$@"`, "sh", "-n", "/a b", "/c"},
	`flatpak run org.a.Edit @@u %U @@`:      {"flatpak", "run", "org.a.Edit", "-n", "@@u", "/a b", "/c", "@@"},
	`%U`:                                    nil,
	`"edit`:                                 nil,
	``:                                      nil,
}

func TestExecLineBecomesACommand(t *testing.T) {
	for line, want := range commands {
		if got := parseEntry(header+"Exec="+line).expand([]string{"-n"}, []string{"/a b", "/c"}); !slices.Equal(got, want) {
			t.Errorf("%s gave %q, want %q", line, got, want)
		}
	}
	if got := parseEntry(header+"Exec=edit --open=%u %i %F").expand(nil, nil); !slices.Equal(got, []string{"edit", "--icon", "pen"}) {
		t.Errorf("with nothing to open it gave %q", got)
	}
}

func TestEntryIsReadAsEditorsSaveIt(t *testing.T) {
	clean := header + "Exec=env -u OLD GDK_SCALE=2 edit %F\n"
	for _, text := range []string{
		clean, "\ufeff" + clean, strings.ReplaceAll(clean, "\n", " \r\n"), strings.Replace(clean, "Exec=", "  Exec = ", 1),
		"# Exec=no\n\n" + clean + "#Name=no\nName[fr]=non\n[Desktop Action new]\nName=no\nExec=no",
	} {
		if e := parseEntry(text); e["Name"] != "My App" || e.program() != "edit" {
			t.Errorf("%q gave %q, which runs %q", text, e, e.program())
		}
	}
}

func TestQuotedArgumentsComeBackAsTheyWere(t *testing.T) {
	quote, escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "`", "\\`", `$`, `\$`, "%", "%%"), strings.NewReplacer(`\`, `\\`, "\n", `\n`)
	rapid.Check(t, func(t *rapid.T) {
		args := rapid.SliceOf(rapid.StringOf(rapid.RuneFrom([]rune("asfU %\"'\\$`\n界")))).Draw(t, "args")
		line := "edit"
		for _, arg := range args {
			line += ` "` + escape.Replace(quote.Replace(arg)) + `"`
		}
		if got := parseEntry(header+"Exec="+line).expand(nil, nil); !slices.Equal(got[1:], args) {
			t.Fatalf("%s gave %q", line, got)
		}
	})
}

func FuzzEntry(f *testing.F) {
	for line := range commands {
		f.Add(header + "Exec=" + line)
	}
	f.Fuzz(func(t *testing.T, text string) {
		const file = "/the agent's %f; file"
		got := parseEntry(text).expand(nil, []string{file})
		if len(got) > 0 && !strings.Contains(text, "agent") && (strings.Contains(got[0], file) || strings.Count(strings.Join(got, "\x00"), file) != 1) {
			t.Fatalf("the command is %q", got)
		}
	})
}
