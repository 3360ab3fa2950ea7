package main

import (
	"strconv"
	"strings"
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
		"6M":                   "",
	} {
		got, err := parseMoment(text, now)
		if (err != nil) != (want == "") || err == nil && got.Format(time.RFC3339) != want {
			t.Errorf("parseMoment(%q) = %s, %v; want %q", text, got, err, want)
		}
	}
}

// Sessions are removed by this time, so no span may wrap around to a later one.
func FuzzParseMoment(f *testing.F) {
	for _, seed := range []string{"30d", "2562047h", "9223372036854775807d", "200000000d", "2027-01-31 10:00"} {
		f.Add(seed)
	}
	now := time.Date(2027, 3, 1, 0, 30, 0, 0, time.UTC)
	f.Fuzz(func(t *testing.T, text string) {
		got, err := parseMoment(text, now)
		if err != nil {
			return
		}
		if days, err := strconv.ParseFloat(strings.TrimSuffix(text, "d"), 64); err == nil && float64(now.Unix()-got.Unix()) != days*24*3600 {
			t.Errorf("%q is %s", text, got)
		}
		isDate := strings.Count(text, "-") >= 2
		if !isDate && got.After(now) || !time.UnixMicro(got.UnixMicro()).Equal(got.Truncate(time.Microsecond)) {
			t.Errorf("%q is %s, and is stored as %s", text, got, time.UnixMicro(got.UnixMicro()))
		}
	})
}
