//go:build linux

package wayland

import (
	"context"
	_ "embed" // for the script
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/godbus/dbus/v5"

	"deskhand/internal/desktop"
)

//go:embed kwin.js
var kwinSource string

const (
	kwinName = "org.kde.KWin"
	// pollLimit answers the script before D-Bus gives its call up, after 25 seconds.
	pollLimit = 20 * time.Second
)

// A kwinScript is deskhand's script inside KWin.
type kwinScript struct {
	bus     *dbus.Conn
	kwin    dbus.Sender
	name    string
	orders  chan *order
	running chan *order // holds the order whose result comes with the next call
	changed func(handle string)
	lost    func()
}

type order struct {
	verb, handle    string
	result, failure string
	done            chan struct{}
}

// load starts the script, from a file in dir that goes again at once.
func (k *kwinScript) load(ctx context.Context, dir string) error {
	k.orders, k.running = make(chan *order), make(chan *order, 1)
	if err := k.bus.ExportMethodTable(map[string]any{"Next": k.next, "Changed": k.hear}, "/deskhand", "deskhand.KWin"); err != nil {
		return err
	}
	k.name = "deskhand" + k.bus.Names()[0]
	path := filepath.Join(dir, k.name+".js")
	if err := os.WriteFile(path, fmt.Appendf(nil, "const DESKHAND = %q;\n%s", k.bus.Names()[0], kwinSource), 0o600); err != nil {
		return err
	}
	defer os.Remove(path)
	if err := errors.Join(k.manage(ctx, "loadScript", path, k.name), k.manage(ctx, "start")); err != nil {
		return err
	}
	_, err := k.ask(ctx, "wait", "")
	return err
}

func (k *kwinScript) manage(ctx context.Context, method string, args ...any) error {
	return k.bus.Object(kwinName, "/Scripting").CallWithContext(ctx, "org.kde.kwin.Scripting."+method, dbus.FlagNoAutoStart, args...).Err
}

func (k *kwinScript) unload() {
	ctx, cancel := releasing(context.Background())
	defer cancel()
	_ = k.manage(ctx, "unloadScript", k.name) // One that stays does nothing more.
}

var errNotKWin = dbus.MakeFailedError(errors.New("only KWin may call this"))

// next takes the result of the last order, and returns the next one.
func (k *kwinScript) next(from dbus.Sender, result, failure string) (verb, handle string, _ *dbus.Error) {
	if from != k.kwin {
		return "", "", errNotKWin
	}
	select {
	case o := <-k.running:
		o.result, o.failure = result, failure
		close(o.done)
	default:
	}
	select {
	case o := <-k.orders:
		k.running <- o
		return o.verb, o.handle, nil
	case <-time.After(pollLimit):
	case <-k.bus.Context().Done():
	}
	return "wait", "", nil
}

func (k *kwinScript) hear(from dbus.Sender, handle string) *dbus.Error {
	if from != k.kwin {
		return errNotKWin
	}
	k.changed(handle)
	return nil
}

// scriptLimit is how long a script may be silent before it counts as stopped, as it
// is if this process was suspended for longer than its call could wait.
const scriptLimit = 5 * time.Second

// ask returns an order's result as JSON.
func (k *kwinScript) ask(ctx context.Context, verb, handle string) (string, error) {
	o := &order{verb: verb, handle: handle, done: make(chan struct{})}
	for orders, late := k.orders, time.After(scriptLimit); ; {
		select {
		case orders <- o:
			orders = nil
		case <-o.done:
			if o.failure != "" {
				return "", desktop.NotActionable.Errorf("deskhand's script failed in KWin (%s). Run `deskhand doctor`", o.failure)
			}
			return o.result, nil
		case <-late:
			k.lost()
			return "", desktop.NoDesktop.Errorf("deskhand's script in KWin does not answer. Try again")
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}
}
