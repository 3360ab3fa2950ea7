package consent

import "testing"

func TestArgumentsShowTheirCharactersAndHideNone(t *testing.T) {
	const kept = `"\u0022 \u005c \\u003c \n \u001b \u202e \u00a0 \u3164 \ufe0f \ud83c"`
	for arguments, want := range map[string]string{
		`{"b":"a \u003c b \u0026\u0026 c","a":1.0}`: "{\n  \"b\": \"a < b && c\",\n  \"a\": 1.0\n}",
		`"\u5de5\u5355 \uD83C\uDFAB \/"`:            `"工单 🎫 /"`,
		kept:                                        kept,
		`{"cut": "\u003c`:                           `{"cut": "\u003c`,
	} {
		if got := readable([]byte(arguments)); got != want {
			t.Errorf("%s shows as %s, want %s", arguments, got, want)
		}
	}
}
