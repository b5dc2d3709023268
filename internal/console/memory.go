package console

import (
	"context"

	"deskhand/internal/memory"
)

const maxHits = 40

// halted is the state of a memory that is on, and kept from the desktop.
const halted memory.State = "halted"

// recorder returns what the recording indicator shows. While memory is off, it touches no file.
func (c *Console) recorder(ctx context.Context, s state) memory.Status {
	if !s.Settings.Memory {
		return memory.Status{State: memory.Off}
	}
	status := c.opts.Memory.Status(ctx)
	if status.State == memory.Off || status.State != memory.Paused && s.Driver.State == DriverStopped {
		status.State, status.Problem = halted, ""
	}
	return status
}

// memoryMethod returns nil for a name that is not one of memory's. These calls
// pass no gate, so the person can read and forget while the switch is off.
func memoryMethod(m *memory.Memory, name string) method {
	switch name {
	case "memory.status":
		return taking(func(ctx context.Context, _ struct{}) (memory.Status, error) { return m.Status(ctx), nil })
	case "memory.timeline":
		return taking(func(ctx context.Context, f memory.Filter) (memory.Timeline, error) {
			return m.Timeline(ctx, f, memory.TimelineOptions{})
		})
	case "memory.search":
		return taking(func(ctx context.Context, p struct{ Query string }) (memory.Results, error) {
			return m.Search(ctx, p.Query, memory.Filter{}, maxHits)
		})
	case "memory.get":
		return taking(func(ctx context.Context, p readParams) (reading, error) {
			entry, err := m.Get(ctx, p.Entry)
			r := reading{entry, memory.Highlight(entry.Text, p.Query)}
			r.Text = ""
			return r, err
		})
	case "memory.count":
		return taking(m.Count)
	case "memory.forget":
		return taking(m.Forget)
	case "memory.pause":
		return taking(func(_ context.Context, p struct{ Paused bool }) (any, error) {
			if p.Paused {
				return nil, m.Pause(0)
			}
			return nil, m.Resume()
		})
	}
	return nil
}

type readParams struct {
	Entry int64
	Query string
}

// A reading is an entry whose text is cut at the words of a query.
type reading struct {
	memory.Entry
	Passage []memory.Segment `json:"passage"`
}
