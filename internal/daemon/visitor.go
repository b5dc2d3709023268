package daemon

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"deskhand/internal/desktop"
	"deskhand/internal/tools"
)

const acceptRetry = 100 * time.Millisecond

// A visitor is the daemon's end of one connection.
type visitor struct {
	link
	since   time.Time
	info    *tools.ClientInfo // nil on a control connection; set under the daemon's lock
	client  *tools.Client
	cancels sync.Map // of context.CancelFunc, by frame ID
}

func (d *Daemon) accept(ctx context.Context, visits *sync.WaitGroup) {
	for {
		conn, err := d.listener.Accept()
		if err != nil {
			select { // Descriptors may have run out for a moment.
			case <-d.leaving:
				return
			case <-time.After(acceptRetry):
				continue
			}
		}
		v := &visitor{conn: conn, since: time.Now()}
		d.mu.Lock()
		d.visitors[v] = struct{}{}
		d.mu.Unlock()
		visits.Go(func() {
			d.visit(ctx, v)
			_ = conn.Close()
			d.change(func() { delete(d.visitors, v) })
			if v.info != nil && v.info.HasIdleTimer() {
				d.checkIdle()
			}
		})
	}
}

// dismiss ends every connection. A goodbye promises that whatever is unanswered
// was never begun, so it is said only if every call has been answered.
func (d *Daemon) dismiss(drained bool) {
	d.mu.Lock()
	visitors := slices.Collect(maps.Keys(d.visitors))
	d.mu.Unlock()
	var wg sync.WaitGroup
	for _, v := range visitors {
		wg.Go(func() {
			if drained {
				_ = v.send(frame{Kind: kindBye})
			}
			_ = v.conn.Close()
		})
	}
	wg.Wait()
}

func (d *Daemon) visit(ctx context.Context, v *visitor) {
	r := bufio.NewReader(v.conn)
	if !d.welcome(v, r) {
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	var own sync.WaitGroup
	defer func() {
		cancel()
		own.Wait()
		if v.client != nil {
			v.client.Close()
		}
	}()
	for {
		f, err := readFrame(r, MaxRequest)
		if err != nil {
			return
		}
		if f.Kind == kindCancel {
			if stop, ok := v.cancels.Load(f.ID); ok {
				stop.(context.CancelFunc)()
			}
			continue
		}
		finish, ok := d.begin(v)
		if !ok {
			continue // The goodbye answers it.
		}
		ctx, stop := context.WithCancel(ctx)
		v.cancels.Store(f.ID, stop)
		own.Go(func() {
			defer d.running.Done()
			answer := d.answer(ctx, v, f)
			stop()
			v.cancels.Delete(f.ID)
			finish()
			_ = v.send(answer) // A visitor that has gone needs none.
		})
	}
}

// welcome reads the hello, and reports whether the connection goes on.
func (d *Daemon) welcome(v *visitor, r *bufio.Reader) bool {
	pid, err := peer(v.conn)
	if err != nil {
		d.Log.Warn("refused a connection", "error", err)
		return false
	}
	_ = v.conn.SetReadDeadline(time.Now().Add(greetingTimeout))
	f, err := readFrame(r, MaxRequest)
	_ = v.conn.SetReadDeadline(time.Time{})
	var h hello
	if err != nil || f.Kind != kindHello || json.Unmarshal(f.body, &h) != nil {
		return false
	}
	if h.Replace && d.yields(h) {
		return false
	}
	if h.Client != nil {
		if h.Protocol != protocol {
			_ = v.send(refusalFrame(0, desktop.Unsupported.Errorf("the running daemon is deskhand %s and cannot serve deskhand %s. "+
				"Use one version everywhere, and run `deskhand stop`", d.Build.Version, h.Build.Version)))
			return false
		}
		h.Client.PID = pid
		v.client = d.Tools.Connect(*h.Client)
		d.change(func() { v.info = h.Client })
	}
	// If this fails, so does the next read.
	_ = v.sendJSON(frame{Kind: kindHello}, d.greeting())
	return true
}

func (d *Daemon) greeting() Greeting {
	return Greeting{Protocol: protocol, Build: d.Build, PID: os.Getpid(), Desktop: d.Desktop, Private: d.Private, Grants: d.grants()}
}

// answer turns a panic into a refusal, so that one bad call ends no other.
func (d *Daemon) answer(ctx context.Context, v *visitor, f frame) (answer frame) {
	defer func() {
		if fault := recover(); fault != nil {
			// Only the runtime's own messages are sure to hold nothing that was typed.
			if _, ok := fault.(runtime.Error); !ok {
				fault = fmt.Sprintf("%T", fault)
			}
			d.Log.Error("panic", "fault", fault, "stack", string(debug.Stack()))
			d.Recovered(fmt.Sprintf("carried on after a fault in %.40s", f.Name))
			answer = refusalFrame(f.ID, desktop.Interrupted.Errorf(
				"deskhand met a fault of its own, which is in %s. Read the window to see what happened", d.LogFile()))
		}
	}()
	var err error
	switch {
	case f.Kind == kindCall && v.client != nil:
		return v.call(ctx, f)
	case f.Kind == kindAsk && v.client == nil:
		answer = frame{Kind: kindAnswer, ID: f.ID}
		if answer.body, err = d.ask(ctx, f.Name, f.body); err == nil {
			return answer
		}
	default:
		err = desktop.Protected.Errorf("an agent can only call tools, and a command can only make control requests")
	}
	if errors.Is(err, context.Canceled) {
		err = desktop.Interrupted.Errorf("the request was cancelled, or the daemon was stopped")
	}
	return refusalFrame(f.ID, err)
}

func (v *visitor) call(ctx context.Context, f frame) frame {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return replyFrame(f.ID, v.client.Call(ctx, f.Name, f.body))
}
