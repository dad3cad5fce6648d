package journal

import (
	"context"
	"errors"
	"io/fs"
)

// A view is the events that belong to a change at one moment. Those of a renamed
// branch lie in several series.
type view struct {
	entries []entry // oldest first
	history []Span  // what it had when it was last renamed
	// ended has the reviews and fixes that an event has ended. Such an event is in the
	// series of its start, and counts whichever branch has that name by then.
	ended map[string]bool
	// unrecorded stands for the renames that the change's series does not have yet.
	// It is the last of entries, so that a reader sees what a writer will.
	unrecorded *Renamed
}

// A viewReader builds one view. It refreshes each series once, however often it is asked for it.
type viewReader struct {
	journal *Journal
	series  map[string]*series // by folder
}

func (r *viewReader) open(ctx context.Context, folder string) (*series, error) {
	if r.series[folder] == nil {
		s := r.journal.seriesAt(r.journal.siblingPrefix(folder))
		if err := s.refresh(ctx); err != nil {
			return nil, err
		}
		r.series[folder] = s
	}
	return r.series[folder], nil
}

// expand returns the events of some spans, in order.
func (r *viewReader) expand(ctx context.Context, spans []Span) ([]entry, error) {
	var entries []entry
	for _, span := range spans {
		s, err := r.open(ctx, span.Folder)
		if err != nil {
			return nil, err
		}
		if span.First < 1 || span.Last < span.First || span.Last > len(s.entries) {
			own := r.journal.seriesAt(r.journal.prefix)
			return nil, own.damaged(eventKey(s.prefix, span.Last), errLostHistory)
		}
		entries = append(entries, s.entries[span.First-1:span.Last]...)
	}
	return entries, nil
}

var errLostHistory = errors.New("it is missing, and holds history from before the branch was renamed")

func (j *Journal) readView(ctx context.Context) (*view, error) {
	r := &viewReader{journal: j, series: map[string]*series{}}
	own, err := r.open(ctx, j.folder())
	if err != nil {
		return nil, err
	}
	slot := newBranchSlot(j.folder(), own)
	v := &view{history: slot.history, ended: map[string]bool{}}
	v.unrecorded, err = r.unrecordedRenames(ctx, slot)
	if err != nil {
		return nil, err
	}
	latest := slot.rest
	if v.unrecorded != nil {
		v.history = v.unrecorded.History
		expected, err := own.newEntry(Encode(*v.unrecorded))
		if err != nil {
			return nil, err
		}
		latest = []entry{expected}
	}
	v.entries, err = r.expand(ctx, v.history)
	if err != nil {
		return nil, err
	}
	v.entries = append(v.entries, latest...)
	for _, s := range r.series {
		for _, entry := range s.entries {
			if e, ok := entry.event.(endEvent); ok {
				v.ended[e.endedID()] = true
			}
		}
	}
	return v, nil
}

// prepareToWrite records any renames, which git will forget when its reflog expires.
// That also separates the events of this branch from those of an earlier one with the same name.
func (j *Journal) prepareToWrite(ctx context.Context) error {
	for !j.writable {
		v, err := j.readView(ctx)
		if err != nil {
			return err
		}
		if v.unrecorded != nil {
			err = j.seriesAt(j.prefix).create(ctx, Encode(*v.unrecorded))
		}
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
		j.writable = err == nil
	}
	return nil
}
