package providers_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/parallax/parallax/session/model"
	"github.com/parallax/parallax/session/model/modeltest"
	"github.com/parallax/parallax/session/model/providers"
)

// serveAround puts a handler in front of a stand-in that says hello.
func serveAround(t *testing.T, handle func(w http.ResponseWriter, r *http.Request, standIn http.Handler)) {
	standIn := modeltest.Handler(modeltest.Script(modeltest.Answer{Text: "Hello."}))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handle(w, r, standIn) }))
	t.Cleanup(server.Close)
	pointAt(t, server.URL)
}

func TestAConnectionThatClosesUnansweredIsTriedOnceMore(t *testing.T) {
	forEachProvider(t, func(t *testing.T, spec string) {
		var hangUps atomic.Int32
		serveAround(t, func(w http.ResponseWriter, r *http.Request, standIn http.Handler) {
			if hangUps.Add(-1) >= 0 {
				_, _ = io.Copy(io.Discard, r.Body)
				panic(http.ErrAbortHandler)
			}
			standIn.ServeHTTP(w, r)
		})
		for times, answered := range map[int32]bool{1: true, 2: false} {
			hangUps.Store(times)
			if _, err := open(t, spec).Reply(t.Context(), ask("Hello?"), nil); (err == nil) != answered {
				t.Errorf("after %d hang-ups: %v", times, err)
			}
		}
	})
}

func TestAConnectionIsUsedAgain(t *testing.T) {
	forEachProvider(t, func(t *testing.T, spec string) {
		var clients sync.Map
		var reused atomic.Bool
		serveAround(t, func(w http.ResponseWriter, r *http.Request, standIn http.Handler) {
			if _, seen := clients.LoadOrStore(r.RemoteAddr, true); seen {
				reused.Store(true)
			}
			standIn.ServeHTTP(w, r)
			_ = http.NewResponseController(w).Flush()
			time.Sleep(time.Millisecond) // the response ends a moment after its last event
		})
		m := open(t, spec)
		for try := 0; try < 10 && !reused.Load(); try++ {
			mustReply(t, m, ask("Hello?"))
		}
		if !reused.Load() {
			t.Error("each request had a connection of its own")
		}
	})
}

func TestAResponseThatStaysOpenDoesNotHoldItsReplyUp(t *testing.T) {
	serveAround(t, func(w http.ResponseWriter, r *http.Request, standIn http.Handler) {
		standIn.ServeHTTP(w, r)
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	mustReply(t, open(t, "openai:local"), ask("Hello?"))
}

func TestAnEndlessReplyIsCutOff(t *testing.T) {
	comment := []byte(":" + strings.Repeat(" ", 64<<10) + "\n")
	serveAround(t, func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		for err := error(nil); err == nil; {
			_, err = w.Write(comment)
		}
	})
	_, err := open(t, "openai:local").Reply(t.Context(), ask("Hello?"), nil)
	wantError(t, err, "too long to take in")
}

func manyTools(n int) []model.Tool {
	tools := make([]model.Tool, n)
	for i := range tools {
		tools[i] = model.Tool{Name: fmt.Sprint("desk__file.", i), Description: "Files a record.", Schema: raw(fmt.Sprintf(
			`{"type":"object","properties":{"title":{"type":"string","description":"Title %d."},"body":{"type":"string"}},"required":["title"]}`, i))}
	}
	return tools
}

// BenchmarkReply is one request and its reply over loopback, from a server that only repeats its first answer.
func BenchmarkReply(b *testing.B) {
	for _, spec := range []string{"anthropic:claude-opus-4-8", "openai:local", "ollama:local"} {
		for _, tools := range []int{5, 500, 5000} {
			b.Run(fmt.Sprintf("%s/%d tools", kindOf(spec), tools), func(b *testing.B) {
				var once sync.Once
				answer := httptest.NewRecorder()
				server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
					once.Do(func() { modeltest.Handler(modeltest.Script(modeltest.Answer{Text: "Done."})).ServeHTTP(answer, r) })
					_, _ = io.Copy(io.Discard, r.Body)
					_, _ = w.Write(answer.Body.Bytes())
				}))
				defer server.Close()
				pointAt(b, server.URL)
				m, err := providers.Open(b.TempDir(), spec)
				if err != nil {
					b.Fatal(err)
				}
				req := ask("Go.", manyTools(tools)...)
				mustReply(b, m, req)
				for b.Loop() {
					mustReply(b, m, req)
				}
			})
		}
	}
}
