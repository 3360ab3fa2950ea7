package main

import (
	"errors"
	"strconv"
	"strings"
	"time"
)

const momentForms = "today, yesterday, a span back such as 90m or 7d, or a date such as 2027-01-31"

// moment is a flag that takes a time as people say it. A day begins at local midnight.
type moment struct{ time.Time }

func (*moment) String() string { return "" }
func (*moment) Type() string   { return "TIME" }

func (m *moment) Set(text string) (err error) {
	m.Time, err = parseMoment(text, time.Now())
	return err
}

func parseMoment(text string, now time.Time) (time.Time, error) {
	midnight := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, now.Location())
	lower := strings.ToLower(text)
	switch lower {
	case "today":
		return midnight, nil
	case "yesterday":
		return midnight.AddDate(0, 0, -1), nil
	}
	// Sixteen bits hold 179 years, and keep the time from wrapping around.
	if days, err := strconv.ParseUint(strings.TrimSuffix(lower, "d"), 10, 16); err == nil && strings.HasSuffix(lower, "d") {
		return now.AddDate(0, 0, -int(days)), nil
	}
	// 6M is refused, since whoever writes that may mean months.
	if span, err := time.ParseDuration(lower); err == nil && span >= 0 && !strings.HasSuffix(text, "M") {
		return now.Add(-span), nil
	}
	for _, layout := range []string{time.DateOnly, "2006-01-02 15:04", time.DateTime, time.RFC3339} {
		if at, err := time.ParseInLocation(layout, text, now.Location()); err == nil {
			return at, nil
		}
	}
	return time.Time{}, errors.New("give " + momentForms)
}
