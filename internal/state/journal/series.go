package journal

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/lensgate/lensgate/internal/state/store"
)

// A series is the numbered events under one prefix, as far as they have been read.
// An event never changes, so each is fetched once. It is not safe for concurrent use.
type series struct {
	store   store.Store
	prefix  string
	entries []entry
}

// An entry is an event that was read or written.
type entry struct {
	prefix string // of its series
	data   []byte
	event  Event // never handed out, since a caller may change what it is given
}

func eventKey(prefix string, number int) string {
	return fmt.Sprintf("%sevents/%08d.json", prefix, number)
}

func (s *series) nextKey() string { return eventKey(s.prefix, len(s.entries)+1) }

// refresh reads the events that have been added. It lists them first, since otherwise
// an event that is missing from the middle would be mistaken for the end of the series.
func (s *series) refresh(ctx context.Context) error {
	keys, err := s.store.List(ctx, s.prefix+"events/")
	if err != nil {
		return store.ReadFailed(err)
	}
	last := ""
	if len(keys) > 0 {
		last = keys[len(keys)-1]
	}
	if last < eventKey(s.prefix, len(s.entries)) {
		s.entries = nil // The folder was removed, to forget the change.
	}
	// The events are read by number, since the listing may miss one that was written while it ran.
	for s.nextKey() <= last {
		if err := s.readNext(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (s *series) readNext(ctx context.Context) error {
	key := s.nextKey()
	data, err := s.store.Get(ctx, key)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return store.ReadFailed(err)
	}
	var event Event
	if err == nil {
		event, err = decode(data)
	}
	if errors.Is(err, errNewer) {
		return fmt.Errorf("%s %w", s.store.Locate(key), err)
	}
	if err != nil {
		return s.damaged(key, err)
	}
	s.entries = append(s.entries, entry{s.prefix, data, event})
	return nil
}

func (s *series) damaged(key string, why error) error {
	return fmt.Errorf("read %s: %w; restore it, or remove %s to forget this change",
		s.store.Locate(key), why, s.store.Locate(s.prefix))
}

// create takes the next number, or returns [fs.ErrExist] if another writer has.
func (s *series) create(ctx context.Context, r Record) error {
	written, err := s.newEntry(r)
	if err != nil {
		return err
	}
	if err := createVerified(ctx, s.store, s.nextKey(), written.data); err != nil {
		return err
	}
	s.entries = append(s.entries, written)
	return nil
}

// createVerified is Create, but checks whether a write that seemed to fail took place after all.
// Otherwise a lease could be left with a holder that does not know of it.
func createVerified(ctx context.Context, s store.Store, key string, data []byte) error {
	err := s.Create(ctx, key, data)
	if err == nil || errors.Is(err, fs.ErrExist) {
		return err
	}
	stored, readErr := s.Get(ctx, key)
	if readErr == nil && bytes.Equal(stored, data) {
		return nil
	}
	return store.WriteFailed(err)
}

func (s *series) newEntry(r Record) (entry, error) {
	if r.At.IsZero() {
		r.At = time.Now().UTC().Truncate(time.Second)
	}
	data, err := json.Marshal(r)
	if err != nil {
		return entry{}, err
	}
	event, err := decode(data)
	return entry{s.prefix, data, event}, err
}

// append writes a record under the first number that is free.
func (s *series) append(ctx context.Context, r Record) error {
	for {
		err := s.create(ctx, r)
		if !errors.Is(err, fs.ErrExist) {
			return err
		}
		if err := s.readNext(ctx); err != nil {
			return err
		}
	}
}
