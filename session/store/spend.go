package store

import (
	"database/sql"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/parallax/parallax/session/spelling"
)

// groupings are the SQL for each thing that spend can be summed by.
var groupings = map[string]string{
	"feature": "feature",
	"agent":   "agent",
	"model":   "model",
	"session": "sessions.id",
	"day":     "date(time / 1000000, 'unixepoch', 'localtime')",
}

// Groupings lists what spend can be summed by.
func Groupings() []string { return slices.Sorted(maps.Keys(groupings)) }

// Spend is the sum of one group's model calls.
type Spend struct {
	Group string `json:"group"`
	Calls int    `json:"calls"`
	// Input includes the tokens read from a cache and written to one.
	Input  int `json:"input_tokens"`
	Output int `json:"output_tokens"`
	// Cost is in US dollars, and covers the calls with a known price. It is nil if there is none.
	Cost     *float64 `json:"cost_usd"`
	Unpriced int      `json:"unpriced_calls"`
}

// Spend sums the model calls from since up to until: by day in order of time, and otherwise dearest first.
func (s *Store) Spend(by string, since, until time.Time) ([]Spend, error) {
	group, ok := groupings[by]
	if !ok {
		return nil, fmt.Errorf("spend cannot be summed by %q; %s", by, spelling.Choose(by, Groupings()))
	}
	order := "5 DESC, 2 DESC, 1"
	if by == "day" {
		order = "1"
	}
	query := `SELECT ` + group + `, count(*), sum(input), sum(output), sum(cost), count(*) - count(cost)
		FROM spend JOIN sessions ON n = event >> 32 WHERE time >= ? AND time < ? GROUP BY 1 ORDER BY ` + order
	return collect(s.db, query, []any{since.UnixMicro(), until.UnixMicro()}, func(rows *sql.Rows) (sum Spend, err error) {
		err = rows.Scan(&sum.Group, &sum.Calls, &sum.Input, &sum.Output, &sum.Cost, &sum.Unpriced)
		return sum, err
	})
}
