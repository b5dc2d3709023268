package atspi

import (
	"context"
	"sync"
	"time"

	"deskhand/internal/desktop/atspi/wire"
)

const (
	// A gentle read leaves an app maxBurst calls at a time, and then a moment without
	// any: a toolkit draws only while none is waiting.
	maxBurst = 48
	burstGap = time.Millisecond
	// maxSiftedGently is the most children that a gentle read has an app sift in one
	// call, which takes GTK 3 a time that grows with the square of their number.
	maxSiftedGently = 400
)

func (n *node) tooManyToSift(ctx context.Context) bool {
	return n.pace != nil && !n.app.recall(n.address).few && n.count(ctx, askChildCount) > maxSiftedGently
}

// A pace spaces out the calls of a gentle read. The nil pace lets all through.
type pace struct {
	ended <-chan struct{} // of the read

	mu    sync.Mutex
	count int
	last  *wire.Call
}

// start starts a call once the burst before it has been answered.
func (p *pace) start(start func() *wire.Call) *wire.Call {
	if p == nil {
		return start()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.count++; p.count%maxBurst == 0 {
		select {
		case <-p.last.Done():
			time.Sleep(burstGap)
		case <-p.ended:
		}
	}
	p.last = start()
	return p.last
}
