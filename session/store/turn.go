package store

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/gofrs/flock"

	"github.com/parallax/parallax/mcpconn/sys/atomicfile"
)

// OpenTurn is a turn of a joined session that this process must finish. A locked file stands for it,
// so a file that nobody has locked shows that the turn's process was killed.
type OpenTurn struct {
	Number int
	lock   *flock.Flock
}

func (l Log) turnPrefix() string { return fmt.Sprintf("turn-%d-", l.n) }

// BeginTurn is [Log.CountTurn] for a joined session.
func (l Log) BeginTurn(title string) (*OpenTurn, error) {
	number, err := l.CountTurn(title)
	if err != nil {
		return nil, err
	}
	turn, err := l.lockTurn(number)
	if turn == nil && err == nil {
		err = fmt.Errorf("turn %d of session %s is in use", number, l.id)
	}
	return turn, err
}

// AbandonedTurns takes over the turns whose process has ended without finishing them. Even with an error, it may return some.
func (l Log) AbandonedTurns() (turns []*OpenTurn, _ error) {
	files, _ := os.ReadDir(l.store.locks) // There is no such folder until a session has been opened.
	for _, file := range files {
		digits, isTurn := strings.CutPrefix(file.Name(), l.turnPrefix())
		number, err := strconv.Atoi(digits)
		if !isTurn || err != nil {
			continue
		}
		turn, err := l.lockTurn(number)
		if err != nil {
			return turns, err
		}
		if turn != nil {
			turns = append(turns, turn)
		}
	}
	if turns == nil {
		return nil, nil
	}
	// A process that was killed as it synced has left its event in SQLite's log, unseen until the next recovery. Any write replaces that.
	return turns, l.store.exec(`UPDATE sessions SET updated = updated + 1 WHERE n = ?`, l.n)
}

// lockTurn returns nil for a turn that is locked already. The transaction hides the moment between making the file and locking it.
func (l Log) lockTurn(number int) (*OpenTurn, error) {
	lock := flock.New(filepath.Join(l.store.locks, fmt.Sprint(l.turnPrefix(), number)))
	err := l.store.db.Write(false, func(*sql.Tx) error {
		_, err := lock.TryLock()
		return atomicfile.Advise(err)
	})
	if err != nil || !lock.Locked() {
		return nil, errors.Join(err, lock.Close())
	}
	return &OpenTurn{number, lock}, nil
}

// Release gives the turn up. Unless it was finished, it then counts as abandoned.
func (t *OpenTurn) Release(finished bool) {
	t.lock.Close()
	if finished {
		_ = os.Remove(t.lock.Path()) // Whoever finds a file that stays also finds its turn finished, and removes it.
	}
}
