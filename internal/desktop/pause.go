package desktop

import (
	"context"
	"time"
)

// Pause waits for something that no event tells of, or for as long as the agent asked, and returns ctx's error.
func Pause(ctx context.Context, d time.Duration) error {
	if d > 0 {
		select {
		case <-time.After(d):
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}
