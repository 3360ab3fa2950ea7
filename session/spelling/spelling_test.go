package spelling

import (
	"strings"
	"testing"
)

func TestNearest(t *testing.T) {
	names := []string{"command", "env_file", "url"}
	for word, want := range map[string]string{"comand": "command", "envFile": "env_file", "URL": "url", "cwd": ""} {
		if got := Nearest(word, names); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", word, got, want)
		}
	}
}

func TestChoose(t *testing.T) {
	for want, names := range map[string][]string{
		`did you mean "reader"?`:       {"writer", "reader"},
		"use one of a, b":              {"a", "b"},
		"t and 6 more":                 strings.Split("abcdefghijklmnopqrstuvwxyz", ""),
		"there is none to choose from": nil,
	} {
		if got := Choose("raeder", names); !strings.HasSuffix(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
