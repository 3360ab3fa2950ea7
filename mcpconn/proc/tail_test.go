package proc

import (
	"strings"
	"testing"
)

func TestTheTailBeginsWithNoPartOfAWord(t *testing.T) {
	var kept tail
	rest := strings.Repeat(".", TailSize-len("ter22 "))
	_, _ = kept.Write([]byte("key hunter22 " + rest))
	if got, _ := kept.since(0); got != rest {
		t.Errorf("it begins %.20q", got)
	}
}
