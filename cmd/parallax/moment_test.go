package main

import (
	"testing"
	"time"
)

func TestParseMoment(t *testing.T) {
	now := time.Date(2027, 3, 1, 0, 30, 0, 0, time.FixedZone("east", 5*3600))
	for text, want := range map[string]string{
		"Yesterday":            "2027-02-28T00:00:00+05:00",
		"today":                "2027-03-01T00:00:00+05:00",
		"7d":                   "2027-02-22T00:30:00+05:00",
		"90m":                  "2027-02-28T23:00:00+05:00",
		"2027-01-31":           "2027-01-31T00:00:00+05:00",
		"2027-01-31T10:00:00Z": "2027-01-31T10:00:00Z",
		"01/02/2027":           "",
		"7":                    "",
		"-3h":                  "",
	} {
		got, err := parseMoment(text, now)
		if (err != nil) != (want == "") || err == nil && got.Format(time.RFC3339) != want {
			t.Errorf("parseMoment(%q) = %s, %v; want %q", text, got, err, want)
		}
	}
}
