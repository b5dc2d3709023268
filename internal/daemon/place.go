package daemon

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"deskhand/internal/config"
	"deskhand/internal/desktop"
)

const sandboxVariable = "DESKHAND_SANDBOX"

// The beginnings of the names of sockets and locks.
const (
	ownPrefix     = "desktop-"
	privatePrefix = "private-"
)

// A Place says where one desktop's daemon is found, and how it is started.
type Place struct {
	Dirs    config.Dirs
	Desktop string // such as ":0"; empty where there is no desktop
	Private bool   // it is a private desktop, not the person's own
	Build   Build  // of this program

	// Env is the environment for a daemon that has to be started, and Command is
	// its command line: this program with the argument "daemon" if empty.
	Env, Command []string

	// Grants tells what the system allows this process. It may be nil.
	Grants func() desktop.Grants
}

// Here returns the place of this process's desktop. It first adds to the
// process's environment what an agent host has stripped from it.
func Here(build Build) (Place, error) {
	RecoverSession()
	dirs, err := config.FindDirs()
	return At(dirs, os.Environ(), build), err
}

// At returns the place of the desktop that env leads to.
func At(dirs config.Dirs, env []string, build Build) Place {
	return Place{
		Dirs:    dirs,
		Desktop: desktopName(env),
		Private: lookup(env, sandboxVariable) == "1",
		Build:   build,
		Env:     env,
	}
}

// LogFile returns the path of the log that the daemons of one home share.
func (p Place) LogFile() string { return filepath.Join(p.Dirs.Data, "daemon.log") }

// base is the path of the socket and of the lock, without an extension.
func (p Place) base() string {
	prefix := ownPrefix
	if p.Private {
		prefix = privatePrefix
	}
	return filepath.Join(p.Dirs.Runtime, prefix+config.ShortName(p.Desktop))
}

// others returns the bases of the other daemons that have ever run in this home.
func (p Place) others(prefix string) []string {
	files, _ := os.ReadDir(p.Dirs.Runtime) // Without the folder there are none.
	var bases []string
	for _, file := range files {
		name, ok := strings.CutSuffix(file.Name(), ".lock")
		if base := filepath.Join(p.Dirs.Runtime, name); ok && strings.HasPrefix(name, prefix) && base != p.base() {
			bases = append(bases, base)
		}
	}
	return bases
}

// Each calls visit, side by side, with a control connection to every running
// daemon of this home, on whichever desktop.
func (p Place) Each(ctx context.Context, visit func(*Conn) error) error {
	return p.each(ctx, append(p.others(""), p.base()), visit)
}

func (p Place) each(ctx context.Context, bases []string, visit func(*Conn) error) error {
	errs := make([]error, len(bases))
	var wg sync.WaitGroup
	for i, base := range bases {
		wg.Go(func() {
			conn, err := connect(ctx, base, hello{Build: p.Build})
			if err == nil {
				defer conn.Close()
				err = visit(conn)
			}
			if !errors.Is(err, ErrNotRunning) {
				errs[i] = err
			}
		})
	}
	wg.Wait()
	return errors.Join(errs...)
}

func lookup(env []string, name string) string {
	value, _ := find(env, name)
	return value
}

// find returns the last value of a variable, as os/exec would pass it on.
func find(env []string, name string) (value string, ok bool) {
	for _, pair := range env {
		if key, v, _ := strings.Cut(pair, "="); key == name {
			value, ok = v, true
		}
	}
	return value, ok
}
