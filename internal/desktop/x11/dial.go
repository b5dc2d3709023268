//go:build linux

package x11

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"deskhand/internal/desktop"
)

// An address is a parsed DISPLAY.
type address struct {
	host           string // empty for a local socket
	number, screen int
}

func parseDisplay(display string) (address, error) {
	host, rest, found := strings.CutLast(display, ":")
	if !found {
		return address{}, errors.New("it has no colon")
	}
	a := address{host: strings.Trim(host, "[]")}
	if a.host == "unix" {
		a.host = ""
	}
	number, screen, dotted := strings.Cut(rest, ".")
	n, err := strconv.ParseUint(number, 10, 16)
	if err != nil {
		return address{}, errors.New("no display number follows the colon")
	}
	a.number = int(n)
	if dotted {
		if n, err = strconv.ParseUint(screen, 10, 8); err != nil {
			return address{}, errors.New("no screen number follows the dot")
		}
		a.screen = int(n)
	}
	return a, nil
}

func (a address) local() bool { return a.host == "" || a.host == "localhost" }

func (a address) dial(ctx context.Context) (net.Conn, error) {
	var dialer net.Dialer
	if a.host != "" {
		return dialer.DialContext(ctx, "tcp", net.JoinHostPort(a.host, strconv.Itoa(6000+a.number)))
	}
	path := "/tmp/.X11-unix/X" + strconv.Itoa(a.number)
	socket, err := dialer.DialContext(ctx, "unix", path)
	if err != nil {
		// A host with a private /tmp still reaches the server's abstract socket.
		if abstract, err := dialer.DialContext(ctx, "unix", "@"+path); err == nil {
			return abstract, nil
		}
	}
	return socket, err
}

const (
	cookieKind  = "MIT-MAGIC-COOKIE-1"
	familyLocal = 256
)

// An authEntry is one record of an Xauthority file.
type authEntry struct {
	family                     uint16
	host, number, kind, cookie string
}

// parseAuthority returns the whole records of an Xauthority file.
func parseAuthority(data []byte) []authEntry {
	var entries []authEntry
	for len(data) >= 2 {
		e := authEntry{family: binary.BigEndian.Uint16(data)}
		data = data[2:]
		for _, field := range []*string{&e.host, &e.number, &e.kind, &e.cookie} {
			if len(data) < 2 {
				return entries
			}
			end := 2 + int(binary.BigEndian.Uint16(data))
			if len(data) < end {
				return entries
			}
			*field, data = string(data[2:end]), data[end:]
		}
		entries = append(entries, e)
	}
	return entries
}

// cookiesFor returns the cookies that may open a, likeliest first. A local
// display's cookie is tried under any host name, since a machine that is renamed
// keeps its session. Those cookies are never shown to another machine.
func cookiesFor(entries []authEntry, a address, hostname string) []string {
	var likely, others []string
	for _, e := range entries {
		if e.kind != cookieKind || e.number != "" && e.number != strconv.Itoa(a.number) {
			continue
		}
		switch {
		case a.local() && (e.family != familyLocal || e.host == hostname):
			likely = append(likely, e.cookie)
		case a.local() || e.host == a.host || net.IP(e.host).Equal(net.ParseIP(a.host)):
			others = append(others, e.cookie)
		}
	}
	return append(likely, others...)
}

// authorityFiles returns the named file, or else the places where login managers
// and compositors keep theirs.
func authorityFiles(named string) []string {
	if _, err := os.Stat(named); err == nil {
		return []string{named}
	}
	var files []string
	if home, err := os.UserHomeDir(); err == nil {
		files = append(files, filepath.Join(home, ".Xauthority"))
	}
	for _, pattern := range []string{"gdm/Xauthority", ".mutter-Xwaylandauth.*", "xauth_*"} {
		found, _ := filepath.Glob(fmt.Sprintf("/run/user/%d/%s", os.Getuid(), pattern)) // The patterns are well formed.
		files = append(files, found...)
	}
	return files
}

// connect opens one connection to the display, or says why it cannot.
func connect(ctx context.Context, opts Options) (*conn, error) {
	if opts.Display == "" {
		return nil, desktop.NoDesktop.Errorf("DISPLAY is not set and no desktop session was found. " +
			"Pass DISPLAY in the host's settings for deskhand, or use `deskhand mcp --sandbox` for a private desktop")
	}
	a, err := parseDisplay(opts.Display)
	if err != nil {
		return nil, desktop.NoDesktop.Errorf("DISPLAY=%.60q names no display: %w. Set it to a value such as :0", opts.Display, err)
	}
	files := authorityFiles(opts.Authority)
	var entries []authEntry
	for _, file := range files {
		data, _ := os.ReadFile(file) // A file that cannot be read holds no cookie.
		entries = append(entries, parseAuthority(data)...)
	}
	hostname, _ := os.Hostname() // It only orders the cookies.
	var refusal error
	for _, cookie := range append(slices.Compact(cookiesFor(entries, a, hostname)), "") {
		socket, err := a.dial(ctx)
		if err != nil {
			return nil, desktop.NoDesktop.Errorf("no X server answers at DISPLAY=%s (%w). "+
				"Log in to the desktop, or correct DISPLAY", opts.Display, err)
		}
		c, err := newConn(ctx, socket, cookie, a.screen)
		if err == nil {
			return c, nil
		}
		if ctx.Err() != nil {
			return nil, desktop.NoDesktop.Errorf("the X server at DISPLAY=%s does not answer. Try again later", opts.Display)
		}
		if refusal == nil {
			refusal = err
		}
	}
	return nil, desktop.NoDesktop.Errorf("the X server at DISPLAY=%s did not let deskhand in (%s); cookies were sought in %s. "+
		"Set XAUTHORITY to the session's cookie file", opts.Display, strings.TrimSpace(refusal.Error()), strings.Join(files, ", "))
}
