package console

import (
	"context"
	"encoding/json"
	"sync"

	"deskhand/internal/desktop"
)

// A Peer is a connection to another daemon.
type Peer interface {
	Ask(ctx context.Context, name string, args, result any) error
}

// forward makes a call of the page at another daemon.
func forward[T any](ctx context.Context, peer Peer, method string, params any) (T, error) {
	var value T
	answer := Answer{Value: &value}
	raw, err := json.Marshal(params)
	if err == nil {
		err = peer.Ask(ctx, callRequest, request{method, raw}, &answer)
	}
	if err != nil {
		return value, err
	}
	if answer.Error != nil {
		return value, desktop.Code(answer.Error.Code).Errorf("%s", answer.Error.Message)
	}
	return value, nil
}

// Follow shows a private desktop's activity on this console's page, until ctx or
// the connection ends. Its pictures stay with its own daemon until a page wants them.
func (c *Console) Follow(ctx context.Context, name string, peer Peer) {
	var last activity
	for {
		var next activity
		if peer.Ask(ctx, activityRequest, poll{After: last.Revision}, &next) != nil {
			break
		}
		next.locate(name)
		last = next
		c.privates.set(peer, private{name, next})
		c.Changed()
	}
	c.privates.remove(peer)
	c.log.keep(last.Actions)
	c.Changed()
}

func (a *activity) locate(name string) {
	for i := range a.Agents {
		a.Agents[i].Desktop = name
	}
	for i := range a.Actions {
		a.Actions[i].Desktop = name
	}
	for i := range a.Pictures {
		a.Pictures[i].Desktop = name
	}
	for i := range a.Work {
		a.Work[i].Desktop = name
	}
}

type private struct {
	name     string
	activity activity
}

// privates holds the latest news of each private desktop.
type privates struct {
	mu  sync.Mutex
	all map[Peer]private
}

func (p *privates) set(peer Peer, latest private) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.all == nil {
		p.all = map[Peer]private{}
	}
	p.all[peer] = latest
}

func (p *privates) remove(peer Peer) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.all, peer)
}

func (p *privates) find(match func(name string, a activity) bool) Peer {
	p.mu.Lock()
	defer p.mu.Unlock()
	for peer, each := range p.all {
		if match(each.name, each.activity) {
			return peer
		}
	}
	return nil
}

func (p *privates) activities() (all []activity) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, each := range p.all {
		all = append(all, each.activity)
	}
	return all
}
