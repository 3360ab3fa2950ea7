package ledger

import (
	"slices"
	"time"
)

// The writes of a group would each take a round trip to read the requests, while every other gate waits.
// So postgresTables remembers what it has read of them, until one of its own writes changes that.

// readAhead queues the reading of a request, which then shares the next round trip.
func (t *postgresTables) readAhead(key requestKey) {
	r := new(Request)
	t.requests[key] = r
	t.pipe.Queue(selectRequest, []any{key.scope, key.id}, func(scan Scanner) error { return scan(requestFields(r)...) })
	t.unread = true
}

func (t *postgresTables) request(scope, id string) (Request, bool, error) {
	r, remembered := t.requests[requestKey{scope, id}]
	if !remembered {
		return t.sqlTables.request(scope, id)
	}
	if t.unread {
		t.unread = false
		if err := t.pipe.Flush(); err != nil {
			return Request{}, false, err
		}
	}
	return *r, r.stage != "", nil
}

func (t *postgresTables) openRequests(scope string) (open []Request, err error) {
	open, remembered := t.open[scope]
	if !remembered {
		if open, err = t.sqlTables.openRequests(scope); err != nil {
			return nil, err
		}
		t.open[scope] = open
	}
	return slices.Clone(open), nil
}

func (t *postgresTables) putRequest(r Request) error {
	delete(t.requests, requestKey{r.scope, r.ID})
	if justSent := r.stage == sent && !r.lost && !r.settled && r.lease == t.store.lease.id; !justSent {
		delete(t.open, r.scope)
	}
	return t.sqlTables.putRequest(r)
}

func (t *postgresTables) putAnswer(r Request) error {
	delete(t.requests, requestKey{r.scope, r.ID})
	if open, remembered := t.open[r.scope]; remembered {
		t.open[r.scope] = slices.DeleteFunc(open, func(o Request) bool { return o.ID == r.ID && !o.lost })
	}
	return t.sqlTables.putAnswer(r)
}

// pruneRequests removes a bounded number, once a second, since every other writer waits for it.
func (t *postgresTables) pruneRequests(before time.Time) error {
	if time.Since(t.store.pruned) < time.Second {
		return nil
	}
	t.store.pruned = time.Now()
	clear(t.requests)
	return t.exec(`DELETE FROM requests WHERE ctid = ANY (ARRAY(
		SELECT ctid FROM requests WHERE time < $1 AND (settled OR NOT lost AND stage != 'sent') ORDER BY time LIMIT 5000))`, before.UnixMilli())
}
