package review

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestAModelsFindingsAreReadInTheFormsThatModelsWrite(t *testing.T) {
	for line, want := range map[string][]string{
		"audit: Nobody reads it.":               {"model-audit", "Nobody reads it."},
		"2. **Audit**: Nobody reads it.\r\n":    {"model-audit", "Nobody reads it."},
		"- **Audit:** Nobody reads it.":         {"model-audit", "Nobody reads it."},
		"TOPIC: audit Nobody reads it.":         {"model-audit", "Nobody reads it."},
		"Topic 1: Audit - Nobody reads it.":     {"model-audit", "Nobody reads it."},
		"State changes are all that it checks.": nil,
		"weather: It may rain.":                 nil,
		"audit:":                                nil,
	} {
		var got []string
		for _, f := range parseFindings(line) {
			got = append(got, f.ID, f.Text)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%q (-want +got):\n%s", line, diff)
		}
	}
}
