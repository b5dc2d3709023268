//go:build linux

package x11

import "time"

// ShortenLeases sets how long an app stays leased after the last input.
func (d *Display) ShortenLeases(to time.Duration) { d.hands.leaseFor = to }
