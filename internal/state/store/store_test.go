package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"sync"
	"testing"
)

func TestDisk(t *testing.T) {
	conform(t, func(t *testing.T) Store { return Disk(filepath.Join(t.TempDir(), "not", "yet")) })
}

// conform is the suite that every store must pass. open returns an empty one.
func conform(t *testing.T, open func(*testing.T) Store) {
	must := func(t *testing.T, err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	t.Run("put, get and delete", func(t *testing.T) {
		s, ctx := open(t), t.Context()
		must(t, s.Put(ctx, "a/b", []byte("one")))
		must(t, s.Put(ctx, "a/b", []byte("two")))
		if got, err := s.Get(ctx, "a/b"); string(got) != "two" || err != nil {
			t.Errorf("%q, %v", got, err)
		}
		must(t, s.Delete(ctx, "a/b"))
		must(t, s.Delete(ctx, "a/b"))
		if _, err := s.Get(ctx, "a/b"); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("after deleting: %v", err)
		}
		must(t, Probe(ctx, s, "x"))
	})
	t.Run("list by prefix", func(t *testing.T) {
		s, ctx := open(t), t.Context()
		if keys, err := s.List(ctx, "a/"); len(keys) > 0 || err != nil {
			t.Errorf("when empty: %q, %v", keys, err)
		}
		for _, key := range []string{"a/2", "a/1/x", "a/1-y", "ab/3", "b"} {
			must(t, s.Put(ctx, key, nil))
		}
		for prefix, want := range map[string][]string{"a/": {"a/1-y", "a/1/x", "a/2"}, "a/1": {"a/1-y", "a/1/x"}, "ab": {"ab/3"}, "c/": nil} {
			if got, err := s.List(ctx, prefix); !slices.Equal(got, want) || err != nil {
				t.Errorf("%q: %q, %v", prefix, got, err)
			}
		}
	})
	t.Run("one of racing creators wins", func(t *testing.T) {
		s, ctx := open(t), t.Context()
		for round := range 10 {
			key, results := fmt.Sprint("race/", round), make([]error, 16)
			var wg sync.WaitGroup
			for i := range results {
				wg.Go(func() { results[i] = s.Create(ctx, key, fmt.Append(nil, i)) })
			}
			wg.Wait()
			got, _ := s.Get(ctx, key)
			for i, err := range results {
				if won := string(got) == fmt.Sprint(i); won && err != nil || !won && !errors.Is(err, fs.ErrExist) {
					t.Errorf("writer %d got %v, and the record is %q", i, err, got)
				}
			}
		}
	})
	t.Run("no key leaves the store", func(t *testing.T) {
		for _, key := range []string{"", "../x", "/x", "a/../../x", `a\..\x`} {
			if open(t).Put(t.Context(), key, nil) == nil {
				t.Errorf("wrote %q", key)
			}
		}
	})
}

type overwriting struct{ Store }

func (o overwriting) Create(ctx context.Context, key string, data []byte) error {
	return o.Put(ctx, key, data)
}

func TestProbeCatchesAStoreThatOverwrites(t *testing.T) {
	if Probe(t.Context(), overwriting{Disk(t.TempDir())}, "x") == nil {
		t.Error("it passed")
	}
}
