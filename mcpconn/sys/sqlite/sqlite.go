// Package sqlite opens Parallax's databases: private to the user, shared between processes, and versioned.
package sqlite

import (
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"sync"

	"github.com/gofrs/flock"
	driver "modernc.org/sqlite"
	code "modernc.org/sqlite/lib"

	"github.com/parallax/parallax/mcpconn/sys/atomicfile"
)

// settings are those of every connection.
const settings = "_txlock=immediate" + // a transaction that began as a read could not wait for the write lock
	"&_pragma=busy_timeout(15000)" +
	"&_pragma=synchronous(NORMAL)" +
	"&_pragma=fullfsync(1)" + // on macOS a plain sync stops at the drive's cache
	"&_pragma=journal_size_limit(8388608)" // one large write would leave the WAL that large

// DB is a database in WAL mode, on one connection. Close a query's rows before the next statement.
type DB struct {
	*sql.DB
	path string
	// syncing is held while the connection is switched to synchronous writes for one durable write.
	syncing sync.Mutex
	// scratch is set where no write need survive a crash of the machine.
	scratch bool
}

// Open opens the database at path, and creates it if need be. The format's version is the number of migrations:
// those that the file lacks are applied in one transaction, and a file with more is refused untouched.
func Open(path string, migrations []string) (*DB, error) {
	path, err := filepath.Abs(path)
	if err == nil {
		err = create(path)
	}
	if err != nil {
		return nil, atomicfile.Advise(err)
	}
	// Where there is fdatasync, it is as durable as fsync and spares writing the file's times.
	_, _ = driver.Fdatasync(true)
	source := url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(path), RawQuery: settings}
	connector, err := driver.NewConnector(source.String())
	if err != nil {
		return nil, err
	}
	db := &DB{DB: sql.OpenDB(preparingConnector{connector}), path: path}
	db.SetMaxOpenConns(1)
	if err := db.migrate(migrations); err != nil {
		db.Close()
		return nil, db.Explain(err)
	}
	return db, nil
}

// create makes the file itself, since SQLite would make it readable by everyone. The WAL takes the file's mode.
// An existing file is never opened here: closing any descriptor of it would drop this process's locks.
func create(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, os.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return file.Close()
}

func (db *DB) migrate(migrations []string) error {
	if version, err := db.version(len(migrations)); err != nil || version == len(migrations) {
		return err
	}
	// The change to WAL does not wait for a busy database, so processes that start together take turns.
	lock := flock.New(db.path + ".lock")
	if err := lock.Lock(); err != nil {
		return atomicfile.Advise(err)
	}
	defer lock.Close()
	version, err := db.version(len(migrations))
	if err != nil || version == len(migrations) {
		return err
	}
	if err := db.useWAL(); err != nil {
		return err
	}
	return db.transact(func(tx *sql.Tx) error {
		for _, migration := range migrations[version:] {
			if _, err := tx.Exec(migration); err != nil {
				return err
			}
		}
		_, err := tx.Exec(fmt.Sprintf("PRAGMA user_version = %d", len(migrations)))
		return err
	})
}

func (db *DB) useWAL() error {
	change := "PRAGMA journal_mode = WAL"
	if info, err := os.Stat(db.path); err == nil && info.Size() == 0 {
		// An empty file has nothing to roll back to, so the change needs no journal on the disk.
		change = "PRAGMA journal_mode = MEMORY; " + change
	}
	_, err := db.Exec(change)
	return err
}

func (db *DB) version(newest int) (int, error) {
	var version int
	if err := db.QueryRow("PRAGMA user_version").Scan(&version); err != nil {
		return 0, err
	}
	if version > newest {
		return 0, fmt.Errorf("%s has format %d, and this Parallax reads up to %d; upgrade Parallax", db.path, version, newest)
	}
	return version, nil
}

// NeverSync is for a database that is thrown away after use. It must be called before any write.
func (db *DB) NeverSync() {
	db.scratch = true
	_, _ = db.Exec("PRAGMA synchronous = OFF") // Should this fail, closing is only slower.
}

// Write runs fn in a transaction. Any committed write survives a crash of the process;
// a durable one is also on the disk, with all before it, when Write returns.
func (db *DB) Write(durable bool, fn func(*sql.Tx) error) error {
	return db.Sync(durable, func() error { return db.transact(fn) })
}

// Sync is [DB.Write] for a single statement, which needs no transaction.
func (db *DB) Sync(durable bool, fn func() error) error {
	if !durable || db.scratch {
		return db.Explain(fn())
	}
	db.syncing.Lock()
	defer db.syncing.Unlock()
	if _, err := db.Exec("PRAGMA synchronous = FULL"); err != nil {
		return db.Explain(err)
	}
	err := fn()
	// Should this fail, later writes are only slower.
	_, _ = db.Exec("PRAGMA synchronous = NORMAL")
	return db.Explain(err)
}

func (db *DB) transact(fn func(*sql.Tx) error) error {
	tx, err := db.Begin()
	if err != nil {
		return err
	}
	if err := fn(tx); err != nil {
		_ = tx.Rollback() // SQLite may have rolled back already
		return err
	}
	return tx.Commit()
}

// IsDuplicate reports whether a write failed because a row has its primary key already.
func IsDuplicate(err error) bool {
	cause, ok := errors.AsType[*driver.Error](err)
	return ok && cause.Code() == code.SQLITE_CONSTRAINT_PRIMARYKEY
}

// Explain adds the file and the next step to an error of SQLite's. It returns any other error as it is.
func (db *DB) Explain(err error) error {
	cause, ok := err.(*driver.Error) //nolint:errorlint // a wrapped one has been explained already
	if !ok {
		return err
	}
	next := "try again"
	switch cause.Code() & 0xff {
	case code.SQLITE_FULL, code.SQLITE_IOERR:
		next = "free some disk space, or set " + atomicfile.Setting(db.path) + " to another disk"
	case code.SQLITE_READONLY: // SQLite gives those two files the database's mode, and they outlast a change to it.
		next = "make it, its -wal and -shm files and their folder writable, or " + atomicfile.Elsewhere(db.path)
	case code.SQLITE_CANTOPEN, code.SQLITE_PERM:
		next = atomicfile.Elsewhere(db.path)
	case code.SQLITE_CORRUPT, code.SQLITE_NOTADB:
		next = "it is damaged and was left as it is: restore it, or move it away to start again"
	case code.SQLITE_BUSY:
		next = "another process keeps it locked: end that one, and try again"
	}
	return fmt.Errorf("%s: %w; %s", db.path, err, next)
}
