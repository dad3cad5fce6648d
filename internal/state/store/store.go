// Package store keeps records under keys. Everything that lensgate remembers is
// built on its five operations.
package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
)

// A Store holds records. Keys are slash-separated paths. A reader sees a record
// whole or not at all.
type Store interface {
	// Get returns [fs.ErrNotExist] for a missing key.
	Get(ctx context.Context, key string) ([]byte, error)
	Put(ctx context.Context, key string, data []byte) error
	// Create writes a record only if there is none, and otherwise returns
	// [fs.ErrExist]. Of any number of racing writers, exactly one succeeds.
	Create(ctx context.Context, key string, data []byte) error
	// List returns the keys that start with prefix, sorted.
	List(ctx context.Context, prefix string) ([]string, error)
	// Delete succeeds if there is no such record.
	Delete(ctx context.Context, key string) error
	// Locate says where a person can find a record.
	Locate(key string) string
}

// Open returns the store at a directory or at s3://BUCKET/PREFIX.
func Open(ctx context.Context, where string, getenv func(string) string) (Store, error) {
	scheme, rest, isURL := strings.Cut(where, "://")
	switch {
	case !isURL:
		return Disk(where), nil
	case scheme != "s3" || rest == "" || rest[0] == '/':
		return nil, fmt.Errorf("store %s: want a directory, or s3://BUCKET/PREFIX", where)
	default:
		return openS3(ctx, rest, getenv)
	}
}

func checkKey(key string) error {
	if !fs.ValidPath(key) || key == "." || strings.ContainsAny(key, `\:`) {
		return fmt.Errorf("%q is not a valid store key", key)
	}
	return nil
}

// Probe checks that a store takes writes and honours create-if-absent, on which
// leases and decisions depend.
func Probe(ctx context.Context, s Store, name string) error {
	key := "probes/" + name
	if err := s.Create(ctx, key, []byte("first")); err != nil {
		return err
	}
	second := s.Create(ctx, key, []byte("second"))
	if err := s.Delete(ctx, key); err != nil {
		return err
	}
	if !errors.Is(second, fs.ErrExist) {
		return errors.New("it overwrote a record when told to create one only if absent, so it cannot keep two reviews apart")
	}
	return nil
}
