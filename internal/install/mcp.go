package install

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
)

func claude() Target {
	return mcpHost{
		command: "claude", title: "Claude Code", syntax: jsonSyntax{}, table: "mcpServers", scope: []string{"--scope", "user"},
		file: func(j *Job) string { return filepath.Join(j.folder("CLAUDE_CONFIG_DIR", "."), ".claude.json") },
	}.target()
}

func codex() Target {
	return mcpHost{
		command: "codex", title: "Codex", syntax: tomlSyntax{}, table: "mcp_servers",
		file: func(j *Job) string { return filepath.Join(j.folder("CODEX_HOME", ".codex"), "config.toml") },
	}.target()
}

// Snippet returns the JSON that most MCP hosts take in their settings.
func (j *Job) Snippet() string {
	return string(indented(object{"mcpServers": object{name: j.server(nil)}}, "", "  "))
}

// server returns a host's entry for deskhand, with what the person added to an earlier one.
func (j *Job) server(earlier object) object {
	entry := object{"args": []any{"mcp"}}
	maps.Copy(entry, earlier)
	entry["command"] = j.Program
	if len(j.Env) > 0 {
		env := object{}
		theirs, _ := earlier["env"].(object)
		maps.Copy(env, theirs)
		for variable, value := range j.Env {
			env[variable] = value
		}
		entry["env"] = env
	}
	return entry
}

// An mcpHost lists its MCP servers in a settings file. Its command has `mcp add` and
// `mcp remove`, but is not on PATH for those who use the host inside an editor.
type mcpHost struct {
	command, title string
	scope          []string // makes the command act for all projects
	file           func(*Job) string
	syntax         syntax
	table          string
}

func (h mcpHost) target() Target {
	return Target{
		Name: h.command, Summary: "the MCP server in " + h.title, Next: "Start " + h.title + " again.",
		Install: h.install, Uninstall: h.uninstall,
		Installed: func(j *Job) bool { _, entry, _ := h.open(j); return entry != nil },
	}
}

// open returns the settings, and deskhand's entry if there is one. It comes before
// the host's command too, which may replace a file that it cannot read.
func (h mcpHost) open(j *Job) (*settings, object, error) {
	s, err := openSettings(h.file(j), h.syntax)
	if err != nil || s.get(h.table, name) == nil {
		return s, nil, err
	}
	entry, _ := s.get(h.table, name).(object)
	if command, _ := entry["command"].(string); command != j.Program && !strings.HasPrefix(filepath.Base(command), name) {
		return nil, nil, fmt.Errorf("%s was left alone: its server %q does not run deskhand directly. Rename or remove that entry first", s.path, name)
	}
	return s, entry, nil
}

func (h mcpHost) install(ctx context.Context, j *Job) error {
	s, entry, err := h.open(j)
	if err != nil || reflect.DeepEqual(entry, j.server(entry)) {
		return err
	}
	if entry != nil || !onPath(h.command) { // The command cannot change one part of an entry.
		return h.edit(j, s, j.server(entry))
	}
	args := slices.Concat([]string{"mcp", "add"}, h.scope, []string{name})
	for _, variable := range slices.Sorted(maps.Keys(j.Env)) {
		args = append(args, "--env", variable+"="+j.Env[variable])
	}
	return h.run(ctx, j, s, append(args, "--", j.Program, "mcp"), true)
}

func (h mcpHost) uninstall(ctx context.Context, j *Job) error {
	s, entry, err := h.open(j)
	if entry == nil {
		return err
	}
	if !onPath(h.command) {
		return h.edit(j, s, nil)
	}
	return h.run(ctx, j, s, slices.Concat([]string{"mcp", "remove"}, h.scope, []string{name}), false)
}

func (h mcpHost) edit(j *Job, s *settings, entry any) error {
	if err := s.set([]string{h.table, name}, entry); err != nil {
		return err
	}
	return s.save(j)
}

// run has the host edit its file, and looks whether deskhand is then listed as wanted.
func (h mcpHost) run(ctx context.Context, j *Job, s *settings, args []string, wanted bool) error {
	if err := s.backUp(j); err != nil {
		return err
	}
	if err := j.Run(ctx, h.command, args...); err != nil || j.DryRun {
		return err
	}
	_, entry, err := h.open(j)
	if err == nil && (entry != nil) != wanted {
		err = fmt.Errorf("%s reported no error, but did not change %s. See `%s mcp list`", h.command, s.path, h.command)
	}
	return err
}
