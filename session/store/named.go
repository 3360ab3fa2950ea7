package store

import (
	"database/sql"
	"errors"
	"fmt"
	"regexp"
	"unicode/utf8"
)

// maxNameLength is checked apart from validName, where a counted repeat would take megabytes to compile.
const maxNameLength = 64

var validName = regexp.MustCompile(`^[\pL\pN][\pL\pN._-]*$`)

// CheckName says why a text cannot name a session.
func CheckName(name string) error {
	switch {
	case !validName.MatchString(name), utf8.RuneCountInString(name) > maxNameLength:
		return fmt.Errorf("a session's name is up to %d letters, digits, dots, hyphens and underscores, and begins with a letter or a digit", maxNameLength)
	case name == Last || IsID(name):
		return fmt.Errorf("%q would be taken for another session; choose another name", name)
	}
	return nil
}

// Join opens the workspace's session with the name in about, and begins it if there is none. Any number of processes may
// join one session and append to it. It counts as open until each has called leave, or ended.
func (s *Store) Join(about Summary) (log Log, leave func() error, err error) {
	if err := CheckName(about.Name); err != nil {
		return Log{}, nil, err
	}
	err = s.db.Write(false, func(tx *sql.Tx) error {
		log.store = s
		err := tx.QueryRow(`SELECT n, id FROM sessions WHERE name <> '' AND name = ? AND scope = ?`, about.Name, about.Scope).Scan(&log.n, &log.id)
		if errors.Is(err, sql.ErrNoRows) {
			log, err = s.create(tx, about)
		}
		if err != nil {
			return err
		}
		lock, err := log.lock(tx, shared)
		if err == nil {
			leave = lock.Close
		}
		return err
	})
	if err != nil && leave != nil {
		return Log{}, nil, errors.Join(err, leave())
	}
	return log, leave, err
}
