package store

import (
	"database/sql"
	"encoding/json"
	"errors"
	"strings"

	"github.com/parallax/parallax/mcpconn/sys/sqlite"
	"github.com/parallax/parallax/session/event"
)

// Log is one session's events.
type Log struct {
	store *Store
	n     int64
	id    string
}

// ID is the session's id.
func (l Log) ID() string { return l.id }

func (l Log) key(seq int) int64 { return l.n<<32 | int64(seq) }

const lastSeq = 1<<32 - 1

// ErrTaken is the error of appending an event under a Seq that another process has used.
var ErrTaken = errors.New("another process has added to the session")

// Append stores an event, which then survives a crash of the process. A durable one also survives a power cut.
func (l Log) Append(e event.Event, durable bool) error {
	err := l.insert(e, durable)
	if sqlite.IsDuplicate(err) {
		return ErrTaken
	}
	return err
}

func (l Log) insert(e event.Event, durable bool) error {
	var body strings.Builder // Marshal would take a second copy to give a string, and a body can be tens of megabytes.
	if err := json.NewEncoder(&body).Encode(e.Body); err != nil {
		return err
	}
	const insert = `INSERT INTO events VALUES (?, ?, ?, ?, ?, ?)`
	values := []any{l.key(e.Seq), e.Time.UnixMicro(), e.Lane, e.Turn, e.Body.Type(), strings.TrimSuffix(body.String(), "\n")}
	call, ok := e.Body.(*event.ModelCall)
	if !ok || call.Reused {
		return l.store.db.Sync(durable, func() error {
			_, err := l.store.db.Exec(insert, values...)
			return err
		})
	}
	return l.store.db.Write(durable, func(tx *sql.Tx) error {
		if _, err := tx.Exec(insert, values...); err != nil {
			return err
		}
		_, err := tx.Exec(`INSERT INTO spend VALUES (?, ?, ?, ?, ?, ?, ?)`, e.Time.UnixMicro(), l.key(e.Seq),
			call.Agent, call.Model.Spec, call.Usage.Total()-call.Usage.Output, call.Usage.Output, call.Cost)
		return err
	})
}
