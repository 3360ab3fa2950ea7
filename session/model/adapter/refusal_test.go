package adapter

import "testing"

func TestRefusedReadsEachShapeOfError(t *testing.T) {
	for body, want := range map[string]string{
		`{"type":"error","error":{"type":"x","message":"two\n lines"}}`: "HTTP 400: two lines",
		`{"error":{"code":400,"message":"no"}}`:                         "HTTP 400: no",
		`{"error":"no"}`:                                                "HTTP 400: no",
		`{"Message":"no"}`:                                              "HTTP 400: no",
		`{"detail":"no"}`:                                               "HTTP 400: no",
		`404 page not found`:                                            "HTTP 400: 404 page not found",
		`<html><body>Bad gateway</body></html>`:                         "HTTP 400",
	} {
		refusal := Refused([]byte(body))
		if refusal.status = 400; refusal.Error() != want {
			t.Errorf("%s: got %q, want %q", body, refusal, want)
		}
	}
}
