package ledger

import (
	"encoding/json"
	"fmt"
	"sync"
	"testing"
)

// A transaction may have read a request just before its answer was stored, since an answer waits for no turn.
func TestAnAnswerOutlastsAWriteOfTheRequestAsItWasBefore(t *testing.T) {
	t.Parallel()
	l, reply := fresh(t), json.RawMessage(`{"result":1}`)
	admit(t, l, "key")
	before, _, err := l.Lookup(t.Context(), "s", "key")
	must(t, err)
	must(t, l.Answer(t.Context(), "s", "key", reply))
	before.lost = true
	must(t, l.store.transact(t.Context(), true, func(tx tables) error { return tx.putRequest(before) }))
	if got, _, err := l.Lookup(t.Context(), "s", "key"); err != nil || got.stage != answered || !got.lost || string(got.Response) != string(reply) {
		t.Errorf("got %+v and %v", got, err)
	}
}

func TestATransactionReadsTheRequestsAsItHasLeftThem(t *testing.T) {
	t.Parallel()
	l := fresh(t)
	admit(t, l, "answered")
	admit(t, l, "lost")
	var got []string
	must(t, l.store.transact(t.Context(), true, func(tx tables) error {
		look := func() {
			open, err := tx.openRequests("s")
			must(t, err)
			held, err := unsettled(tx, "s")
			must(t, err)
			r, _, err := tx.request("s", "answered")
			must(t, err)
			got = append(got, fmt.Sprintf("%d open, %d held, %s", len(open), len(held), r.stage))
		}
		look()
		must(t, tx.putAnswer(Request{scope: "s", ID: "answered", stage: answered}))
		look()
		must(t, change(tx, "s", "lost", func(r *Request) { r.lost = true }))
		look()
		return nil
	}, requestKey{"s", "answered"}, requestKey{"s", "lost"}))
	if want := "[2 open, 0 held, sent 1 open, 0 held, answered 1 open, 1 held, answered]"; fmt.Sprint(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAKeyThatReachesOneGateManyTimesAtOnceIsAdmittedOnce(t *testing.T) {
	t.Parallel()
	const keys, deliveries = 8, 8
	l := fresh(t)
	var calling sync.WaitGroup
	for i := range keys * deliveries {
		calling.Go(func() { admit(t, l, fmt.Sprint(i%keys)) })
	}
	calling.Wait()
	if sent, err := l.Last(t.Context(), Filter{Action: Allowed}, 0); err != nil || len(sent) != keys {
		t.Errorf("%d keys were admitted %d times: %v", keys, len(sent), err)
	}
}
