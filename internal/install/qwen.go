package install

import (
	"bytes"
	"context"
	"maps"
	"path/filepath"
	"runtime"
	"strings"

	"deskhand/integrations"
)

const (
	qwenManifest = "qwen-extension.json"
	qwenCommand  = "commands/screen.md"
)

func qwen() Target {
	return Target{
		Name: "qwen", Summary: "the extension for Qwen Code", Next: "Start Qwen Code again.",
		Install: installQwen, Uninstall: uninstallQwen,
		Installed: func(j *Job) bool { return exists(j.qwenExtension()) },
	}
}

func (j *Job) qwenHome() string      { return j.folder("QWEN_HOME", ".qwen") }
func (j *Job) qwenExtension() string { return filepath.Join(j.qwenHome(), "extensions", name) }
func (j *Job) qwenSource() string    { return filepath.Join(j.Data, "hosts", "qwen") }

// qwenFiles returns the extension with this program's path in place of a search of PATH.
func (j *Job) qwenFiles() (Files, error) {
	files, err := ReadFiles(integrations.Qwen, "qwen")
	if err != nil {
		return nil, err
	}
	manifest, err := jsonSyntax{}.decode(files[qwenManifest])
	if err != nil {
		return nil, err
	}
	servers, _ := manifest["mcpServers"].(object)
	entry, _ := servers[name].(object)
	if installed, err := openSettings(filepath.Join(j.qwenExtension(), qwenManifest), jsonSyntax{}); err == nil {
		theirs, _ := installed.get("mcpServers", name).(object) // The person may have added to it.
		maps.Copy(entry, theirs)
	}
	servers[name] = j.server(entry)
	files[qwenManifest] = append(indented(manifest, "", "  "), '\n')
	files[qwenCommand] = bytes.Replace(files[qwenCommand], []byte("!{"+name), []byte("!{"+j.shellCommand()), 1)
	return files, nil
}

// shellCommand returns what starts deskhand in the shell that Qwen Code uses.
func (j *Job) shellCommand() string {
	if runtime.GOOS == "windows" {
		return `"` + j.Program + `"`
	}
	quote := func(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }
	command := quote(j.Program)
	for variable, value := range j.Env {
		command = variable + "=" + quote(value) + " " + command
	}
	return command
}

// runQwen first reads Qwen Code's settings, since it resets a file that it cannot read.
func (j *Job) runQwen(ctx context.Context, args ...string) error {
	if _, err := openSettings(filepath.Join(j.qwenHome(), "settings.json"), jsonSyntax{}); err != nil {
		return err
	}
	return j.Run(ctx, "qwen", append([]string{"extensions"}, args...)...)
}

func installQwen(ctx context.Context, j *Job) error {
	files, err := j.qwenFiles()
	if err != nil {
		return err
	}
	// The host's command refuses to install twice.
	if exists(j.qwenExtension()) || !onPath("qwen") {
		return j.Write(j.qwenExtension(), files)
	}
	if err := j.Write(j.qwenSource(), files); err != nil {
		return err
	}
	return j.runQwen(ctx, "install", j.qwenSource(), "--consent")
}

func uninstallQwen(ctx context.Context, j *Job) (err error) {
	if exists(j.qwenExtension()) && onPath("qwen") {
		err = j.runQwen(ctx, "uninstall", name)
	} else {
		err = j.Remove(j.qwenExtension())
	}
	if err != nil {
		return err
	}
	return j.Remove(j.qwenSource())
}
