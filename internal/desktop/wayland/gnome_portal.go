//go:build linux

package wayland

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/godbus/dbus/v5"

	"deskhand/internal/desktop"
)

const (
	portalName    = "org.freedesktop.portal.Desktop"
	portalPath    = "/org/freedesktop/portal/desktop"
	remoteDesktop = "org.freedesktop.portal.RemoteDesktop"
)

const (
	// consentWait is how long a call waits for the person, whose dialog stays open
	// afterwards. restoreWait allows for a portal that has to start first.
	consentWait = 2 * time.Second
	restoreWait = 8 * time.Second
	// sessionLinger is how long an unused session, and GNOME's sign of it, stays.
	sessionLinger = time.Minute
)

const askAgain = "Call check_permissions with prompt set, and have the person allow remote interaction in GNOME's dialog"

var (
	consentRefused = lack{"the person has not allowed deskhand to use the pointer and keyboard", askAgain}
	consentPending = lack{"GNOME is asking the person whether deskhand may use the pointer and keyboard", "Turn on Allow Remote Interaction in the Remote Desktop dialog and choose Share"}
	noPortal       = lack{"the desktop offers no RemoteDesktop portal", "Install xdg-desktop-portal-gnome and log in again"}

	errDeclined = errors.New("declined")
)

// A portal holds the RemoteDesktop session that the person has allowed.
type portal struct {
	bus       *dbus.Conn
	tokenFile string
	worker    sync.WaitGroup

	mu       sync.Mutex
	waiting  map[dbus.ObjectPath]chan *dbus.Signal // by request
	session  dbus.ObjectPath
	starting chan struct{} // closed once the start that is under way has ended
	failure  *lack         // of the last start
	linger   *time.Timer
}

func newPortal(bus *dbus.Conn, tokenFile string) *portal {
	p := &portal{bus: bus, tokenFile: tokenFile, waiting: map[dbus.ObjectPath]chan *dbus.Signal{}}
	p.linger = time.AfterFunc(sessionLinger, p.end)
	return p
}

// close comes after the bus has closed.
func (p *portal) close() {
	p.linger.Stop()
	p.worker.Wait()
}

func (p *portal) hear(s *dbus.Signal) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if reply := p.waiting[s.Path]; reply != nil && s.Name == "org.freedesktop.portal.Request.Response" {
		delete(p.waiting, s.Path)
		reply <- s
	}
	if s.Path == p.session && s.Name == "org.freedesktop.portal.Session.Closed" {
		p.session = ""
	}
}

func (p *portal) end() {
	p.mu.Lock()
	session := p.session
	p.session = ""
	p.mu.Unlock()
	if session != "" {
		p.closeSession(session)
	}
}

func (p *portal) closeSession(session dbus.ObjectPath) {
	p.bus.Object(portalName, session).Go("org.freedesktop.portal.Session.Close", dbus.FlagNoReplyExpected, nil)
}

func (p *portal) token() string {
	token, _ := os.ReadFile(p.tokenFile) // Without one the person is asked.
	return strings.TrimSpace(string(token))
}

// open returns the session, and starts one if there is none. A person who has said
// no is not asked again unless insist is set.
func (p *portal) open(ctx context.Context, insist bool) (dbus.ObjectPath, error) {
	p.linger.Reset(sessionLinger)
	wait := consentWait
	p.mu.Lock()
	if p.session == "" && p.starting == nil && (insist || p.failure != &consentRefused) {
		p.starting = make(chan struct{})
		p.worker.Go(p.start)
		if p.token() != "" {
			wait = restoreWait
		}
	}
	starting := p.starting
	p.mu.Unlock()
	if starting != nil {
		select {
		case <-starting:
		case <-time.After(wait):
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}
	session, l := p.state()
	if session == "" {
		return "", desktop.PermissionMissing.Errorf("%s. Elements can still be operated by index. To go on: %s", l.cause, l.fix)
	}
	return session, nil
}

// state returns the session, or why there is none.
func (p *portal) state() (dbus.ObjectPath, lack) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.starting != nil:
		return "", consentPending
	case p.failure != nil:
		return "", *p.failure
	default:
		return p.session, lack{"the person has not been asked yet whether deskhand may use the pointer and keyboard", askAgain}
	}
}

func (p *portal) start() {
	session, err := p.negotiate()
	if err != nil && session != "" {
		p.closeSession(session)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case err == nil:
		p.session, p.failure = session, nil
		p.linger.Reset(sessionLinger)
	case errors.Is(err, errDeclined):
		p.failure = &consentRefused
	default:
		p.failure = &lack{noPortal.cause + " (" + err.Error() + ")", noPortal.fix}
	}
	close(p.starting)
	p.starting = nil
}

type options = map[string]any

func (p *portal) negotiate() (session dbus.ObjectPath, err error) {
	const keyboardAndPointer, untilRevoked uint32 = 3, 2
	results, err := p.request(remoteDesktop+".CreateSession", options{"session_handle_token": rand.Text()})
	if err != nil {
		return "", err
	}
	handle, _ := results["session_handle"].(string)
	session = dbus.ObjectPath(handle)
	wishes := options{"types": keyboardAndPointer, "persist_mode": untilRevoked}
	if token := p.token(); token != "" {
		wishes["restore_token"] = token
		_ = os.Remove(p.tokenFile) // A token works once, and a damaged one would fail for ever.
	}
	if _, err := p.request(remoteDesktop+".SelectDevices", wishes, session); err != nil {
		return session, err
	}
	if results, err = p.request(remoteDesktop+".Start", options{}, session, ""); err != nil {
		return session, err
	}
	if devices, _ := results["devices"].(uint32); devices&keyboardAndPointer != keyboardAndPointer {
		return session, errDeclined
	}
	if token, _ := results["restore_token"].(string); token != "" && os.MkdirAll(filepath.Dir(p.tokenFile), 0o700) == nil {
		_ = os.WriteFile(p.tokenFile, []byte(token), 0o600) // Without it the person is asked again.
	}
	return session, nil
}

// request calls the portal and waits for its response, for as long as the person takes.
func (p *portal) request(method string, opts options, args ...any) (results options, err error) {
	token, reply := rand.Text(), make(chan *dbus.Signal, 1)
	caller := strings.NewReplacer(":", "", ".", "_").Replace(p.bus.Names()[0])
	path := dbus.ObjectPath(portalPath + "/request/" + caller + "/" + token)
	p.mu.Lock()
	p.waiting[path] = reply
	p.mu.Unlock()
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.waiting, path)
	}()
	opts["handle_token"] = token
	if err := p.bus.Object(portalName, portalPath).Call(method, 0, append(args, opts)...).Err; err != nil {
		return nil, err
	}
	select {
	case <-p.bus.Context().Done():
		return nil, dbus.ErrClosed
	case s := <-reply:
		var code uint32
		if err := dbus.Store(s.Body, &code, &results); err != nil || code == 0 {
			return results, err
		}
		if strings.HasSuffix(method, ".Start") || strings.HasSuffix(method, ".Screenshot") {
			return nil, errDeclined
		}
		return nil, errors.New(method + " failed")
	}
}

func (p *portal) check(ctx context.Context, prompt bool) desktop.Check {
	if prompt {
		_, _ = p.open(ctx, true) // The state tells the outcome.
	}
	session, l := p.state()
	if session != "" || p.token() != "" {
		return desktop.Check{Ability: desktop.AbilityInput, OK: true, Detail: "through the RemoteDesktop portal, which the person has allowed"}
	}
	var version uint32
	if p.bus.Object(portalName, portalPath).CallWithContext(ctx, "org.freedesktop.DBus.Properties.Get", 0, remoteDesktop, "version").Store(&version) != nil {
		l = noPortal
	}
	return l.check(desktop.AbilityInput)
}
