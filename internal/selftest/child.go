package selftest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"sync"

	"deskhand/internal/notify"
)

// A child is the process of one test window.
type child struct {
	look
	cmd     *exec.Cmd
	ended   chan struct{}
	changed notify.Alarm
	errors  bytes.Buffer // safe to read once it has ended

	mu      sync.Mutex
	state   state
	showing bool
}

// startChild returns once the window says that it is showing.
func startChild(ctx context.Context, cmd *exec.Cmd, l look) (*child, error) {
	c := &child{look: l, cmd: cmd, ended: make(chan struct{}), changed: notify.NewAlarm()}
	cmd.Stderr = &c.errors
	orders, inErr := cmd.StdinPipe()
	states, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		defer close(c.ended)
		var s state
		for lines := json.NewDecoder(states); lines.Decode(&s) == nil; {
			c.mu.Lock()
			c.state, c.showing = s, true
			c.mu.Unlock()
			c.changed.Ring()
		}
		_ = cmd.Wait() // What it wrote says more than how it ended.
	}()
	_ = json.NewEncoder(orders).Encode(l) // A process that has ended is noticed next.
	if err := c.await(ctx, func(state) bool { return true }); err != nil {
		c.stop()
		return nil, err
	}
	return c, nil
}

func (c *child) current() (s state, showing bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.state, c.showing
}

// await waits until the window's own account of what it received satisfies done.
func (c *child) await(ctx context.Context, done func(state) bool) error {
	for {
		s, showing := c.current()
		if showing && done(s) {
			return nil
		}
		select {
		case <-c.changed:
		case <-c.ended:
			return fmt.Errorf("the test window ended: %s", strings.TrimSpace(c.errors.String()))
		case <-ctx.Done():
			// The text stays out, since the person may have typed there.
			return fmt.Errorf("the test window did not get there: it has %d presses and %d characters", s.Presses, len([]rune(s.Text)))
		}
	}
}

func (c *child) stop() {
	_ = c.cmd.Process.Kill() // It may have ended by itself.
	<-c.ended
}
