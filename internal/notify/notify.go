// Package notify tells subscribers of news.
package notify

import (
	"maps"
	"slices"
	"sync"
)

// A List is a set of callbacks. The zero value is empty, and safe for concurrent use.
type List[T any] struct {
	mu  sync.Mutex
	all map[*func(T)]bool
}

// Add has f called for all news until cancel is.
func (l *List[T]) Add(f func(T)) (cancel func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.all == nil {
		l.all = map[*func(T)]bool{}
	}
	l.all[&f] = true
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.all, &f)
	}
}

// Publish calls the callbacks in turn, without a lock, so they may use the list.
func (l *List[T]) Publish(news T) {
	l.mu.Lock()
	all := slices.Collect(maps.Keys(l.all))
	l.mu.Unlock()
	for _, f := range all {
		(*f)(news)
	}
}

// Changes is a [List] whose only news is that something has changed.
type Changes struct{ list List[struct{}] }

// Add is [List.Add].
func (c *Changes) Add(changed func()) (cancel func()) {
	return c.list.Add(func(struct{}) { changed() })
}

// Publish is [List.Publish].
func (c *Changes) Publish() { c.list.Publish(struct{}{}) }

// An Alarm wakes the goroutine that receives from it. Rings that come while that is
// busy count as one.
type Alarm chan struct{}

// NewAlarm returns an alarm that has not rung.
func NewAlarm() Alarm { return make(Alarm, 1) }

// Ring never blocks.
func (a Alarm) Ring() {
	select {
	case a <- struct{}{}:
	default:
	}
}
