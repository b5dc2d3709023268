package install

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

const program = "/opt/my tools/deskhand"

// newJob returns a job in an empty home, on a machine that has no host's command.
func newJob(t *testing.T) *Job {
	t.Helper()
	for _, variable := range []string{"PATH", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "QWEN_HOME", "DSH_HOME"} {
		t.Setenv(variable, "")
	}
	home := t.TempDir()
	return &Job{Program: program, Home: home, Data: filepath.Join(home, "data"), Out: io.Discard}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return string(text)
}

// hostOf returns the target for a kind of file, and writes that file.
func hostOf(t *testing.T, j *Job, kind, text string) (Target, string) {
	t.Helper()
	target, path := claude(), filepath.Join(j.Home, ".claude.json")
	if kind == "toml" {
		target, path = codex(), filepath.Join(j.Home, ".codex", "config.toml")
	}
	must(t, replace(path, []byte(text)))
	return target, path
}

func TestAnEntryComesAndGoesAndTheRestStaysByteForByte(t *testing.T) {
	const commented = "// mine\n{\n\t\"big\": 12345678901234567890, /* kept */\n\t\"mcpServers\": {\n\t\t\"other\": {\"command\": \"o\"} // why\n\t}\n} // end"
	const tables = "# mine\nmodel = \"x\" # why\nnote = '''\n[mcp_servers.deskhand]\n'''\n\n[mcp_servers.other]\nargs = [\n  \"a\", # first\n]\n"
	for name, text := range map[string]string{
		"json/comments":       commented,
		"json/windows":        byteOrderMark + strings.ReplaceAll(commented, "\n", "\r\n"),
		"json/trailing comma": "{\n  \"mcpServers\": {\n    \"other\": {},\n  },\n}\n",
		"json/no servers":     "{\n  \"mcpServers\": {},\n  \"name\": \"Zoë <上海>\"\n}\n",
		"json/one line":       `{"mcpServers":{"other":{}},"a":1}`,
		"toml/comments":       tables,
		"toml/windows":        byteOrderMark + strings.ReplaceAll(tables, "\n", "\r\n"),
		"toml/outer header":   "[mcp_servers]\nother = { command = \"o\" }\n",
		"toml/dotted keys":    "mcp_servers.other.command = \"o\"\n",
		"toml/empty":          "",
	} {
		t.Run(name, func(t *testing.T) {
			j := newJob(t)
			j.Env = map[string]string{"DESKHAND_HOME": `C:\it's "here"`}
			target, path := hostOf(t, j, name[:4], text)
			must(t, target.Install(t.Context(), j))
			installed := read(t, path)
			if !target.Installed(j) || !strings.Contains(installed, program) {
				t.Fatalf("not installed:\n%s", installed)
			}
			if text != "" && read(t, path+backupSuffix) != text {
				t.Error("the backup is not the file as it was")
			}
			if strings.Contains(text, "\r") && strings.Count(installed, "\n") != strings.Count(installed, "\r\n") {
				t.Errorf("mixed line ends: %q", installed)
			}
			j.Changes = 0
			if must(t, target.Install(t.Context(), j)); j.Changes != 0 {
				t.Error("the second run changed something")
			}
			if must(t, target.Uninstall(t.Context(), j)); read(t, path) != text {
				t.Errorf("got\n%q, want\n%q, by way of\n%s", read(t, path), text, installed)
			}
		})
	}
}

func TestAFileThatCannotBeEditedIsLeftAloneWithTheCause(t *testing.T) {
	for _, c := range []struct{ kind, text, cause string }{
		{"json", "{\n\"a\": 1\n\"b\": 2}", "line 3"},
		{"json", "[]", "JSON object"},
		{"json", `{"mcpServers": []}`, "mcpServers does not hold"},
		{"json", "\xff\xfe{\x00}\x00", "UTF-8"},
		{"json", `{"mcpServers": {"deskhand": {"url": "http://127.0.0.1:1/mcp"}}}`, "does not run deskhand"},
		{"toml", "a = 1\nb = \n", "line 2"},
		{"toml", "name = \"Zo\xeb\"", "UTF-8"},
		{"toml", "mcp_servers = { other = { command = \"o\" } }\n", "cannot be edited safely"},
	} {
		j := newJob(t)
		target, path := hostOf(t, j, c.kind, c.text)
		err := target.Install(t.Context(), j)
		if err == nil || !strings.Contains(err.Error(), c.cause) || !strings.Contains(err.Error(), path) {
			t.Errorf("%q: %v", c.text, err)
		}
		if read(t, path) != c.text || exists(path+backupSuffix) {
			t.Errorf("%q was touched", c.text)
		}
	}
}

func TestAMovedProgramKeepsWhatThePersonAdded(t *testing.T) {
	for kind, text := range map[string]string{
		"json": `{"mcpServers": {"deskhand": {"command": "/old/deskhand", "args": ["mcp", "--sandbox"], "timeout": 90}}}`,
		"toml": "[mcp_servers.deskhand]\ncommand = \"/old/deskhand\"\nargs = [\"mcp\", \"--sandbox\"]\ntimeout = 90\n[after]\nx = 1\n",
	} {
		j := newJob(t)
		target, path := hostOf(t, j, kind, text)
		must(t, target.Install(t.Context(), j))
		got := read(t, path)
		if strings.Contains(got, "/old/") || !strings.Contains(got, program) || !strings.Contains(got, "--sandbox") || !strings.Contains(got, "90") {
			t.Errorf("%s", got)
		}
	}
}

func TestALinkedFileStaysLinkedAndKeepsItsMode(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes, and few users may make links")
	}
	j := newJob(t)
	linked, path := filepath.Join(j.Home, "dotfile"), filepath.Join(j.Home, ".claude.json")
	must(t, os.Symlink(linked, path))
	if err := claude().Install(t.Context(), j); err == nil || !strings.Contains(err.Error(), "link") {
		t.Errorf("a link to nothing: %v", err)
	}
	must(t, os.WriteFile(linked, []byte("{}"), 0o400))
	if err := claude().Install(t.Context(), j); err == nil || !strings.Contains(err.Error(), "read-only") {
		t.Errorf("a read-only file: %v", err)
	}
	must(t, os.Chmod(linked, 0o640))
	must(t, claude().Install(t.Context(), j))
	for path, want := range map[string]os.FileMode{linked: 0o640, path + backupSuffix: 0o600} {
		if info, err := os.Lstat(path); err != nil || info.Mode() != want {
			t.Errorf("%s: %v, %v", path, info.Mode(), err)
		}
	}
	if !strings.Contains(read(t, linked), program) {
		t.Error("the link was replaced")
	}
}

func TestJSONEditsKeepEveryCommentAndStayStrict(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		comments := 0
		gap := func() string {
			text := rapid.SampledFrom([]string{"", "", " ", "\n  ", "\r\n\t", " /*note*/ ", " //note\n"}).Draw(t, "gap")
			comments += strings.Count(text, "note")
			return text
		}
		var members []string
		for _, name := range rapid.SliceOfDistinct(rapid.SampledFrom([]string{"a", "b", "ours"}), rapid.ID).Draw(t, "names") {
			members = append(members, gap()+`"`+name+`": [1]`+gap())
		}
		text := []byte(gap() + `{"servers":` + gap() + "{" + strings.Join(members, ",") + gap() + "}" + gap() + "}" + gap())
		s := &settings{syntax: jsonSyntax{}, saved: text, text: text}
		s.values, _ = s.syntax.decode(text)
		for _, value := range rapid.SliceOfN(rapid.SampledFrom([]any{nil, "x", object{"k": []any{"v"}}}), 1, 3).Draw(t, "values") {
			if err := s.set([]string{"servers", "ours"}, value); err != nil || !reflect.DeepEqual(s.get("servers", "ours"), value) {
				t.Fatalf("%q: %v", s.text, err)
			}
			if strings.Count(string(s.text), "note") != comments || comments == 0 && !json.Valid(s.text) {
				t.Fatalf("%q became %q", text, s.text)
			}
		}
	})
}

// An edit is read back before it is saved, so one that goes wrong is refused.
func FuzzHostFile(f *testing.F) {
	f.Add([]byte("// c\r\n{\"a\": 1, \"servers\": {\"ours\": {}, /* d */},}"), false)
	f.Add([]byte("a = 1 # c\n[servers.ours]\nx = [\n1]\n[servers.ours.env]\n[[b]]\nc.d = '''\n'''"), true)
	f.Fuzz(func(t *testing.T, text []byte, isTOML bool) {
		s := &settings{syntax: jsonSyntax{}, saved: text, text: text}
		if isTOML {
			s.syntax = tomlSyntax{}
		}
		var err error
		if s.values, err = s.syntax.decode(text); err != nil {
			return
		}
		for _, value := range []any{object{"k": []any{"v"}}, nil} {
			if s.set([]string{"servers", "ours"}, value) != nil {
				return
			}
			if !reflect.DeepEqual(s.get("servers", "ours"), value) {
				t.Fatalf("%q became %q", text, s.text)
			}
		}
	})
}
