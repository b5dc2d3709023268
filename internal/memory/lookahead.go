package memory

import (
	"context"
	"sync"
	"sync/atomic"
)

// lookaheadBlocks is enough to keep the second core busy while the first makes a hit.
const lookaheadBlocks = 8

// A candidate is a block that the index names for a query.
type candidate struct {
	block
	screens atomic.Pointer[[]*screen] // nil until it has been scanned
}

func (c *candidate) scanWith(ctx context.Context, t *txn, s *scanner) error {
	screens, err := s.scan(ctx, t, c.block)
	if err == nil {
		c.screens.Store(&screens)
	}
	return err
}

// A lookahead is the candidates that a search has found and not yet used, so that two
// cores can scan them. It holds at most one more than depth.
type lookahead struct {
	depth   int
	queue   []*candidate    // in the order of the search
	untaken chan *candidate // those that no core has begun on
}

func newLookahead(depth int) lookahead {
	return lookahead{depth: depth, untaken: make(chan *candidate, depth+1)}
}

// help has s scan candidates on another core. It reads a later snapshot than the
// search, so it may leave out an entry just forgotten, or see that one lasted longer.
func (l *lookahead) help(ctx context.Context, s *scanner) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var helper sync.WaitGroup
	helper.Go(func() {
		// The search scans whatever this does not, and so meets any error itself.
		_ = s.store.read(ctx, func(t *txn) error {
			for c := range l.untaken {
				if err := c.scanWith(ctx, t, s); err != nil {
					return err
				}
			}
			return nil
		})
	})
	return func() {
		cancel()
		close(l.untaken)
		helper.Wait()
	}
}

func (l *lookahead) push(b block) {
	c := &candidate{block: b}
	l.queue = append(l.queue, c)
	l.untaken <- c
}

// pop returns the screens of the first candidate. It never waits for the other core,
// which may be busy with another program: it scans later candidates, or else that one too.
func (l *lookahead) pop(ctx context.Context, t *txn, s *scanner) ([]*screen, error) {
	first := l.queue[0]
	l.queue = l.queue[1:]
	for first.screens.Load() == nil {
		next := first
		select {
		case next = <-l.untaken:
		default:
		}
		if err := next.scanWith(ctx, t, s); err != nil {
			return nil, err
		}
	}
	return *first.screens.Load(), nil
}
