package memory

import (
	"math"
	"strconv"
	"strings"
	"time"

	"deskhand/internal/desktop"
)

const (
	day     = 24 * time.Hour
	maxLast = 36500 * day
)

// A period is the Unix milliseconds from from up to, and not including, to.
type period struct{ from, to int64 }

func always() period { return period{math.MinInt64, math.MaxInt64} }

// touches reports whether any of the time from start to stop lies in p.
func (p period) touches(start, stop int64) bool {
	return start < p.to && (stop > p.from || start >= p.from)
}

// period returns the time that f names, in now's time zone, or all time.
func (f Filter) period(now time.Time) (period, error) {
	switch {
	case strings.TrimSpace(f.Last) != "":
		d, err := parseLast(f.Last)
		return period{now.Add(-d).UnixMilli(), now.UnixMilli() + 1}, err
	case strings.TrimSpace(f.Day) != "":
		return parseDay(f.Day, now)
	default:
		return always(), nil
	}
}

func parseLast(text string) (time.Duration, error) {
	plain := strings.ToLower(strings.TrimSpace(text))
	unitName := strings.TrimLeft(plain, "0123456789.")
	var unit time.Duration
	switch strings.TrimSpace(unitName) {
	case "m", "min", "minute", "minutes":
		unit = time.Minute
	case "h", "hour", "hours":
		unit = time.Hour
	case "d", "day", "days":
		unit = day
	}
	n, err := strconv.ParseFloat(strings.TrimSuffix(plain, unitName), 64)
	if d := n * float64(unit); err == nil && d >= float64(time.Millisecond) && d <= float64(maxLast) {
		return time.Duration(d), nil
	}
	return 0, desktop.InvalidArguments.Errorf("last %.40q is not a length of time. Give a number above 0 and m, h or d, such as 30m, 2h or 7d (at most 36500d)", text)
}

func parseDay(text string, now time.Time) (period, error) {
	date := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, time.UTC)
	switch name := strings.ToLower(strings.TrimSpace(text)); name {
	case "today":
	case "yesterday":
		date = date.Add(-day)
	default:
		var err error
		if date, err = time.Parse(time.DateOnly, name); err != nil {
			return period{}, desktop.InvalidArguments.Errorf("day %.40q is not a day. Give today, yesterday or YYYY-MM-DD, such as %s", text, now.Format(time.DateOnly))
		}
	}
	return period{dayStart(date, now.Location()), dayStart(date.Add(day), now.Location())}, nil
}

// dayStart returns the first moment of a date in zone. Where clocks change at
// midnight, 00:00 is missing or comes twice, and time.Date may pick either side.
func dayStart(date time.Time, zone *time.Location) int64 {
	reached := func(t time.Time) bool {
		_, offset := t.Zone()
		return t.Unix()+int64(offset) >= date.Unix()
	}
	const step = 15 * time.Minute
	t := time.Date(date.Year(), date.Month(), date.Day(), 0, 0, 0, 0, zone).Add(-3 * time.Hour)
	for !reached(t) {
		t = t.Add(step)
	}
	return t.UnixMilli()
}
