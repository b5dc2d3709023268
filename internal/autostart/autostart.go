// Package autostart has the desktop start deskhand's daemon at login. On every OS
// that is one file in the person's own folders.
package autostart

import (
	"fmt"
	"html"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unicode"

	"github.com/adrg/xdg"
)

const label = "deskhand.daemon"

// Path returns the file that [Install] writes.
func Path() string {
	switch runtime.GOOS {
	case "darwin":
		return filepath.Join(xdg.Home, "Library", "LaunchAgents", label+".plist")
	case "windows":
		return filepath.Join(os.Getenv("APPDATA"), "Microsoft", "Windows", "Start Menu", "Programs", "Startup", "deskhand.cmd")
	default:
		return filepath.Join(xdg.ConfigHome, "autostart", "deskhand.desktop")
	}
}

// Install has program's daemon started at login with the NAME=value pairs of env.
// It replaces an earlier entry.
func Install(program string, env []string) error {
	text, err := entry(runtime.GOOS, program, env)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(Path()), 0o700); err != nil {
		return err
	}
	return os.WriteFile(Path(), []byte(text), 0o600)
}

func entry(goos, program string, env []string) (string, error) {
	for _, text := range append([]string{program}, env...) {
		if strings.ContainsFunc(text, unicode.IsControl) || goos == "windows" && strings.Contains(text, `"`) {
			return "", fmt.Errorf("%q holds a character that a login entry cannot. Use a plainer path", text)
		}
	}
	switch goos {
	case "darwin":
		return launchAgent(program, env), nil
	case "windows":
		return batchFile(program, env), nil
	default:
		return desktopEntry(program, env), nil
	}
}

// desktopEntry escapes twice, as the format asks: for the quotes of an argument,
// and then for the value as a whole.
func desktopEntry(program string, env []string) string {
	escape := strings.NewReplacer(`\`, `\\\\`, `"`, `\\"`, "`", "\\\\`", `$`, `\\$`, `%`, `%%`)
	args := []string{program}
	if len(env) > 0 {
		args = slices.Concat([]string{"env"}, env, args)
	}
	for i, arg := range args {
		args[i] = `"` + escape.Replace(arg) + `"`
	}
	return "[Desktop Entry]\nType=Application\nName=deskhand\nComment=Keeps screen memory running while it is turned on\n" +
		"Exec=" + strings.Join(args, " ") + " daemon\nTerminal=false\n"
}

func launchAgent(program string, env []string) string {
	var variables strings.Builder
	for _, pair := range env {
		name, value, _ := strings.Cut(html.EscapeString(pair), "=")
		fmt.Fprintf(&variables, "<key>%s</key><string>%s</string>", name, value)
	}
	return fmt.Sprintf(`<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0"><dict>
<key>Label</key><string>%s</string>
<key>ProgramArguments</key><array><string>%s</string><string>daemon</string></array>
<key>EnvironmentVariables</key><dict>%s</dict>
<key>RunAtLoad</key><true/>
<key>LimitLoadToSessionType</key><string>Aqua</string>
<key>ProcessType</key><string>Interactive</string>
</dict></plist>
`, label, html.EscapeString(program), &variables)
}

// batchFile detaches the daemon, so that no console window stays open.
func batchFile(program string, env []string) string {
	lines := []string{"@echo off", "chcp 65001 >nul"}
	for _, pair := range env {
		lines = append(lines, `set "`+pair+`"`)
	}
	lines = append(lines, `"`+program+`" daemon --detach`, "")
	return strings.ReplaceAll(strings.Join(lines, "\r\n"), "%", "%%")
}
