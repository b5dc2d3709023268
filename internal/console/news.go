package console

import (
	"context"
	"crypto/rand"
	"strconv"
	"sync"
)

// news counts changes and wakes the calls that wait for one.
type news struct {
	run string // tells this daemon's revisions from an earlier one's

	mu    sync.Mutex
	count int
	wake  chan struct{}
}

func newNews() *news { return &news{run: rand.Text()[:8] + "-", wake: make(chan struct{})} }

func (n *news) announce() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.count++
	close(n.wake)
	n.wake = make(chan struct{})
}

func (n *news) current() (revision string, next <-chan struct{}) {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.run + strconv.Itoa(n.count), n.wake
}

// await returns the current revision once it differs from after, or ctx has
// ended. Whatever is read afterwards is at least that new.
func (n *news) await(ctx context.Context, after string) string {
	if revision, next := n.current(); revision == after {
		select {
		case <-next:
		case <-ctx.Done():
		}
	}
	revision, _ := n.current()
	return revision
}
