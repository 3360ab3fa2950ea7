package terms

import (
	"slices"
	"testing"
)

func TestInflectionsMeet(t *testing.T) {
	for _, pair := range [][2]string{
		{"pinned", "pin"}, {"policies", "policy"}, {"regions", "region"}, {"reservations", "reserve"}, {"shipping", "ships"},
		{"creates", "created"}, {"invoicing", "invoice"}, {"statuses", "status"}, {"searches", "search"}, {"encryption", "encrypted"},
	} {
		if a, b := Stem(pair[0]), Stem(pair[1]); a != b {
			t.Errorf("%v give %q and %q", pair, a, b)
		}
	}
}

func TestSplitPartsNames(t *testing.T) {
	if got, want := Split("getFile_info, SAML-2"), []string{"get", "file", "info", "saml", "2"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestScoreFavoursNamesAndRareWords(t *testing.T) {
	s := Score(Of("the red apples"), []Entry{{Name: Of("apple")}, {Body: Of("red")}, {Body: Of("apple")}, {Body: Of("the pear")}})
	if s[0] <= s[1] || s[1] <= s[2] || s[2] <= 0 || s[3] != 0 {
		t.Errorf("got %v, want falling scores that end in zero", s)
	}
}
