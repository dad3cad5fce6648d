package journal

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"
)

// A Rename is one git branch -m, as the reflog has it.
type Rename struct {
	ID       string // the same whenever it is read, and no other rename's
	From, To string
	At       time.Time
	// Reused is set if a branch has had the name From since.
	Reused bool
	// Backdated is set if At may come from GIT_COMMITTER_DATE, and not from the clock.
	Backdated bool
}

// A RenameSource lists the renames of a repository's branches, oldest first.
type RenameSource func(context.Context) ([]Rename, error)

func (source RenameSource) list(ctx context.Context) ([]Rename, error) {
	if source == nil {
		return nil, nil
	}
	renames, err := source(ctx)
	if err != nil {
		return nil, fmt.Errorf("look for renamed branches: %w", err)
	}
	return renames, nil
}

// once keeps the first answer, so that a review whose branch is renamed while it runs
// ends in the journal where it began.
func (source RenameSource) once() RenameSource {
	if source == nil {
		return nil
	}
	var mu sync.Mutex
	var renames []Rename
	known := false
	return func(ctx context.Context) ([]Rename, error) {
		mu.Lock()
		defer mu.Unlock()
		var err error
		if !known {
			renames, err = source(ctx)
			known = err == nil
		}
		return renames, err
	}
}

// A name is what lies under one branch name while renames are played over it.
type name struct {
	folder   string
	recorded map[string]Move // by id
	history  []Span          // what the branch that has the name has gathered
	rest     []entry         // the events of the series that are not in history yet
	next     int             // the number of the first of them

	lastLeft   time.Time // when a branch last left the name, unless one has come since
	lastMoving []Span    // and what it took
}

func nameOf(folder string, s *series) *name {
	n := &name{folder: folder, recorded: map[string]Move{}, rest: s.entries, next: 1}
	for i, entry := range s.entries {
		renamed, ok := entry.event.(Renamed)
		if !ok {
			continue
		}
		for _, m := range renamed.Moves {
			n.recorded[m.ID] = m
		}
		n.history = slices.Clone(renamed.History)
		n.rest = s.entries[i:]
		n.next = i + 1
	}
	return n
}

// gather adds the next count events to the history.
func (n *name) gather(count int) {
	n.history = n.withNext(count)
	n.rest = n.rest[count:]
	n.next += count
}

func (n *name) withNext(count int) []Span {
	if count == 0 {
		return n.history
	}
	return append(slices.Clone(n.history), Span{Folder: n.folder, First: n.next, Last: n.next + count - 1})
}

// countBy counts the next events that were recorded by a time. Any after a rename are
// the work of a lensgate that did not follow renames, since this one records a rename
// before it writes anything else.
func (n *name) countBy(t time.Time) int {
	count := 0
	for i, entry := range n.rest {
		_, isRename := entry.event.(Renamed)
		if isRename || !entry.event.Stamped().At.After(t) {
			count = i + 1
		}
	}
	return count
}

// leave returns the events that a branch takes with it from this name.
func (n *name) leave(r Rename) []Span {
	if m, done := n.recorded[r.ID]; done {
		return m.Events
	}
	count := len(n.rest)
	if r.Reused {
		count = n.countBy(r.At)
	}
	n.gather(count)
	moving := n.history
	switch {
	case len(moving) > 0:
	case r.At.Equal(n.lastLeft):
		// Nothing says which of two branches left first within a second, so both hold.
		moving = n.lastMoving
	case r.Backdated:
		// Nothing says whose these events are, so both hold.
		moving = n.withNext(len(n.rest))
	}
	n.history = nil
	n.lastLeft = r.At
	n.lastMoving = moving
	return moving
}

// arrive gives this name to a branch. If that has been reviewed, its history replaces
// that of the branch which it overwrites, so that its latest review stays the latest.
func (n *name) arrive(r Rename, moving []Span, reviewed bool) {
	if _, done := n.recorded[r.ID]; done {
		return
	}
	n.gather(n.countBy(r.At))
	if reviewed {
		n.history = nil
	}
	for _, span := range moving {
		if !slices.Contains(n.history, span) {
			n.history = append(slices.Clone(n.history), span)
		}
	}
	n.lastLeft = time.Time{}
}

// unrecordedRenames returns the event for the renames to and from a name that its
// series lacks, or nil if it lacks none.
func (r *reading) unrecordedRenames(ctx context.Context, own *name) (*Renamed, error) {
	renames, err := r.journal.renames.list(ctx)
	if err != nil {
		return nil, err
	}
	lacks := func(rename Rename) bool {
		_, done := own.recorded[rename.ID]
		return !done && (branchFolder(rename.From) == own.folder || branchFolder(rename.To) == own.folder)
	}
	if !slices.ContainsFunc(renames, lacks) {
		return nil, nil
	}

	renames = leadingTo(own.folder, renames)
	names := map[string]*name{own.folder: own}
	for _, rename := range renames {
		folder := branchFolder(rename.From)
		if names[folder] != nil {
			continue
		}
		s, err := r.open(ctx, folder)
		if err != nil {
			return nil, err
		}
		names[folder] = nameOf(folder, s)
	}

	event := &Renamed{}
	for _, rename := range renames {
		moving := names[branchFolder(rename.From)].leave(rename)
		if to := names[branchFolder(rename.To)]; to != nil {
			entries, err := r.expand(ctx, moving)
			if err != nil {
				return nil, err
			}
			to.arrive(rename, moving, hasReview(entries))
		}
		if lacks(rename) {
			event.Moves = append(event.Moves, Move{ID: rename.ID, From: rename.From, To: rename.To, Events: moving})
		}
	}
	own.gather(len(own.rest))
	event.History = own.history
	return event, nil
}

// leadingTo returns the renames that bear on what lies under a name now.
func leadingTo(folder string, renames []Rename) []Rename {
	matters := map[string]bool{folder: true}
	var kept []Rename
	for _, r := range slices.Backward(renames) {
		if matters[branchFolder(r.To)] || matters[branchFolder(r.From)] {
			matters[branchFolder(r.From)] = true
			kept = append(kept, r)
		}
	}
	slices.Reverse(kept)
	return kept
}

// hasReview reports whether a review of the branch's own work was started, and not withdrawn.
func hasReview(entries []entry) bool {
	reviews := map[string]bool{}
	for _, entry := range entries {
		switch e := entry.event.(type) {
		case ReviewStarted:
			if !e.Review.Change.Aside {
				reviews[e.ID] = true
			}
		case Withdrawn:
			delete(reviews, e.ID)
		}
	}
	return len(reviews) > 0
}
