package flow

import (
	"cmp"
	"context"
	"hash/maphash"
)

// store keeps a conversation's first untrusted source, and the first source of each term. A term that is added with the
// zero source is thereby kept from ever having another. A full store takes no more terms, and forgets none.
type store interface {
	expose(ctx context.Context, untrusted Source) error
	add(ctx context.Context, terms []string, from Source) error
	lookup(ctx context.Context, terms []string) (untrusted Source, sources map[string]Source, err error)
}

// localStore is in memory. It keeps a term as a hash, whose seed no one outside the process knows.
type localStore struct {
	untrusted Source
	seed      maphash.Seed
	// terms holds indexes into sources.
	terms   map[uint64]int
	sources []Source
}

func newLocalStore() *localStore {
	return &localStore{seed: maphash.MakeSeed(), terms: map[uint64]int{}}
}

func (s *localStore) has(term string) bool {
	_, known := s.terms[maphash.String(s.seed, term)]
	return known
}

func (s *localStore) put(term string, from Source) {
	hash := maphash.String(s.seed, term)
	if _, known := s.terms[hash]; known || len(s.terms) == maxTerms {
		return
	}
	if len(s.sources) == 0 || s.sources[len(s.sources)-1] != from {
		s.sources = append(s.sources, from)
	}
	s.terms[hash] = len(s.sources) - 1
}

func (s *localStore) expose(_ context.Context, untrusted Source) error {
	s.untrusted = cmp.Or(s.untrusted, untrusted)
	return nil
}

func (s *localStore) add(_ context.Context, terms []string, from Source) error {
	for _, term := range terms {
		s.put(term, from)
	}
	return nil
}

func (s *localStore) lookup(_ context.Context, terms []string) (Source, map[string]Source, error) {
	sources := map[string]Source{}
	for _, term := range terms {
		if i, known := s.terms[maphash.String(s.seed, term)]; known {
			sources[term] = s.sources[i]
		}
	}
	return s.untrusted, sources, nil
}
