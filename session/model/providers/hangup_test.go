package providers_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/parallax/parallax/session/model"
	"github.com/parallax/parallax/session/model/modeltest"
	"github.com/parallax/parallax/session/model/providers"
)

func TestAConnectionThatClosesUnansweredIsTriedOnceMore(t *testing.T) {
	var hangUps atomic.Int32
	answer := modeltest.Handler(modeltest.Script(modeltest.Answer{Text: "Hello."}))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost && hangUps.Add(-1) >= 0 {
			_, _ = io.Copy(io.Discard, r.Body)
			panic(http.ErrAbortHandler)
		}
		answer.ServeHTTP(w, r)
	}))
	defer server.Close()
	for name, value := range modeltest.Env(server.URL) {
		t.Setenv(name, value)
	}
	request := model.Request{Messages: []model.Message{{From: model.User, Text: "Hello?"}}}
	for _, spec := range []string{"openai:any", "anthropic:any", "ollama:any"} {
		llm, err := providers.Open(t.TempDir(), spec)
		if err != nil {
			t.Fatal(err)
		}
		for times, answered := range map[int32]bool{1: true, 2: false} {
			hangUps.Store(times)
			if _, err := llm.Reply(t.Context(), request, func(model.Delta) {}); (err == nil) != answered {
				t.Errorf("%s, after %d hang-ups: %v", spec, times, err)
			}
		}
	}
}
