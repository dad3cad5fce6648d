package journal

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/sourcegraph/conc/pool"

	"github.com/lensgate/lensgate/internal/state/store"
	"github.com/lensgate/lensgate/report"
)

const (
	// SummaryKey is where an inventory keeps what it read, for the next one. It may be deleted.
	SummaryKey     = "stats/summary.gob.gz"
	summaryVersion = 2
	// minFetchesForSummary is how many records an inventory must have fetched before it writes one.
	minFetchesForSummary = 200
	// maxFailedReads tells a store that is down from one with a few bad files.
	maxFailedReads = 20
)

// A snapshot is a store whose events and reports have been fetched in bulk, the reports
// abridged. Journals can then be loaded from it without waiting on each record in turn.
type snapshot struct {
	store.Store
	events, leases, reports []string // keys, sorted

	mu           sync.Mutex
	records      map[string][]byte
	failed       map[string]error // why a record could not be fetched or decoded
	fetched      map[string]bool  // the records that did not come from the summary
	refusedReads int              // how many reads the store refused
}

// A summary is a snapshot's records as they are stored. Records never change, so it is never stale.
type summary struct {
	Version int
	Records map[string][]byte
}

// takeSnapshot fetches the records that the summary lacks, or with fresh all of them.
func takeSnapshot(ctx context.Context, from store.Store, fresh bool) (*snapshot, error) {
	s := &snapshot{Store: from, records: map[string][]byte{}, failed: map[string]error{}, fetched: map[string]bool{}}
	// Reports are listed first. An event is written before its report, so every listed report then has its event.
	keys, err := from.List(ctx, "reports/")
	if err != nil {
		return nil, store.ReadFailed(err)
	}
	s.reports = slices.DeleteFunc(keys, func(key string) bool { return !strings.HasSuffix(key, ".json") })
	keys, err = from.List(ctx, "changes/")
	if err != nil {
		return nil, store.ReadFailed(err)
	}
	for _, key := range keys {
		if strings.Contains(key, "/events/") {
			s.events = append(s.events, key)
		} else {
			s.leases = append(s.leases, key)
		}
	}

	var known map[string][]byte
	if !fresh {
		known = readSummary(ctx, from)
	}
	var missing []string
	for _, key := range slices.Concat(s.events, s.reports) {
		if data, ok := known[key]; ok {
			s.records[key] = data
		} else {
			missing = append(missing, key)
		}
	}
	return s, s.fetchAll(ctx, missing)
}

func (s *snapshot) fetchAll(ctx context.Context, keys []string) error {
	readers := pool.New().WithContext(ctx).WithCancelOnError().WithFirstError().WithMaxGoroutines(store.ReadsAtOnce)
	for _, key := range keys {
		readers.Go(func(ctx context.Context) error {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			return s.fetch(ctx, key)
		})
	}
	return readers.Wait()
}

// fetch notes a record that cannot be read, and returns an error only once the store seems to be down.
func (s *snapshot) fetch(ctx context.Context, key string) error {
	data, err := s.Store.Get(ctx, key)
	refused := err != nil && !errors.Is(err, fs.ErrNotExist)
	if err == nil && strings.HasPrefix(key, "reports/") {
		data, err = abridgeStored(data)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fetched[key] = true
	if err == nil {
		s.records[key] = data
		return nil
	}
	s.failed[key] = err
	if refused {
		s.refusedReads++
	}
	if s.refusedReads > maxFailedReads {
		return store.ReadFailed(err)
	}
	return nil
}

func abridgeStored(data []byte) ([]byte, error) {
	r, err := report.Decode(data)
	if err != nil {
		return nil, err
	}
	type plain report.Report // without its MarshalJSON, whose output would be scanned a second time
	return json.Marshal((*plain)(abridge(r)))
}

// Get implements [store.Store]. A report that could not be read is empty, which a journal takes for a failed review.
func (s *snapshot) Get(ctx context.Context, key string) ([]byte, error) {
	if data, ok := s.records[key]; ok {
		return data, nil
	}
	err, failed := s.failed[key]
	_, isLease := slices.BinarySearch(s.leases, key)
	switch {
	case strings.Contains(key, "/leases/") && !isLease:
		// Every journal asks for the heartbeat of its last review, so the listing saves a read for each.
		return nil, fs.ErrNotExist
	case !failed:
		return s.Store.Get(ctx, key) // It is a heartbeat, or a report that is newer than the listing.
	case strings.HasPrefix(key, "reports/"):
		return nil, nil
	}
	return nil, err
}

// List implements [store.Store], for events only.
func (s *snapshot) List(_ context.Context, prefix string) ([]string, error) {
	first, _ := slices.BinarySearch(s.events, prefix)
	end := first
	for end < len(s.events) && strings.HasPrefix(s.events[end], prefix) {
		end++
	}
	return slices.Clone(s.events[first:end]), nil
}

// readSummary returns nil if there is none that can be used, which costs only time.
func readSummary(ctx context.Context, s store.Store) map[string][]byte {
	data, err := s.Get(ctx, SummaryKey)
	if err != nil {
		return nil
	}
	unpacked, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil
	}
	var kept summary
	if gob.NewDecoder(unpacked).Decode(&kept) != nil || kept.Version != summaryVersion {
		return nil
	}
	// Reading to the end has gzip verify its checksum.
	if _, err := io.Copy(io.Discard, unpacked); err != nil {
		return nil
	}
	return kept.Records
}

// writeSummary leaves out the events of changes that could not be read, so that a repair is seen.
func (s *snapshot) writeSummary(ctx context.Context, damaged []string) error {
	records := maps.Clone(s.records)
	for _, prefix := range damaged {
		keys, _ := s.List(ctx, prefix)
		for _, key := range keys {
			delete(records, key)
		}
	}
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed) // It fails only for an invalid level.
	if err := errors.Join(gob.NewEncoder(w).Encode(summary{summaryVersion, records}), w.Close()); err != nil {
		return fmt.Errorf("pack the summary: %w", err)
	}
	return s.Put(ctx, SummaryKey, packed.Bytes())
}
