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

// A branchSlot follows one branch name while renames are replayed. As branches leave the name and
// arrive at it, it works out which events belong to the branch that has the name at that point.
type branchSlot struct {
	folder   string
	recorded map[string]Move // the renames that its series already has, by id
	history  []Span          // the events of the branch that has the name
	rest     []entry         // the events of the series that are not in history yet
	next     int             // the number of the first event in rest

	lastLeft   time.Time // when a branch last left the name; zero if one has arrived since
	lastMoving []Span    // the events that it took along
}

// newBranchSlot starts from the last rename that a series has recorded.
func newBranchSlot(folder string, s *series) *branchSlot {
	b := &branchSlot{folder: folder, recorded: map[string]Move{}, rest: s.entries, next: 1}
	for i, entry := range s.entries {
		renamed, ok := entry.event.(Renamed)
		if !ok {
			continue
		}
		for _, m := range renamed.Moves {
			b.recorded[m.ID] = m
		}
		b.history = slices.Clone(renamed.History)
		b.rest = s.entries[i:]
		b.next = i + 1
	}
	return b
}

// advance moves the next count events to the history.
func (b *branchSlot) advance(count int) {
	b.history = b.withNext(count)
	b.rest = b.rest[count:]
	b.next += count
}

// withNext returns the history as it would be with the next count events.
func (b *branchSlot) withNext(count int) []Span {
	if count == 0 {
		return b.history
	}
	return append(slices.Clone(b.history), Span{Folder: b.folder, First: b.next, Last: b.next + count - 1})
}

// countUntil counts the next events that were recorded no later than t. Any event that is dated after an unrecorded
// rename was written by a lensgate that did not follow renames, since this one records a rename before anything else.
func (b *branchSlot) countUntil(t time.Time) int {
	count := 0
	for i, entry := range b.rest {
		_, isRename := entry.event.(Renamed)
		if isRename || !entry.event.Stamped().At.After(t) {
			count = i + 1
		}
	}
	return count
}

// leave returns the events that a branch takes with it from this name.
func (b *branchSlot) leave(r Rename) []Span {
	m, done := b.recorded[r.ID]
	if done {
		return m.Events
	}
	count := len(b.rest)
	if r.Reused {
		count = b.countUntil(r.At)
	}
	b.advance(count)
	moving := b.history
	switch {
	case len(moving) > 0: // The branch has events of its own.
	case r.At.Equal(b.lastLeft):
		// Nothing says which of two branches left first within a second, so both get the events, and no blocker is lost.
		moving = b.lastMoving
	case r.Backdated:
		// The time cannot be trusted to say whose these events are, so both branches get them.
		moving = b.withNext(len(b.rest))
	}
	b.history = nil
	b.lastLeft = r.At
	b.lastMoving = moving
	return moving
}

// arrive gives this name to a branch. If that branch has been reviewed, its history replaces
// the history of the branch which it overwrites, so that its latest review stays the latest.
func (b *branchSlot) arrive(r Rename, moving []Span, reviewed bool) {
	_, done := b.recorded[r.ID]
	if done {
		return
	}
	b.advance(b.countUntil(r.At))
	if reviewed {
		b.history = nil
	}
	for _, span := range moving {
		if !slices.Contains(b.history, span) {
			b.history = append(slices.Clone(b.history), span)
		}
	}
	b.lastLeft = time.Time{}
}

// unrecordedRenames returns the event for the renames to and from a name that its
// series lacks, or nil if it lacks none.
func (r *viewReader) unrecordedRenames(ctx context.Context, own *branchSlot) (*Renamed, error) {
	renames, err := r.journal.renames.list(ctx)
	if err != nil {
		return nil, err
	}
	isUnrecorded := func(rename Rename) bool {
		_, done := own.recorded[rename.ID]
		return !done && (branchFolder(rename.From) == own.folder || branchFolder(rename.To) == own.folder)
	}
	if !slices.ContainsFunc(renames, isUnrecorded) {
		return nil, nil
	}

	renames = relevantRenames(own.folder, renames)
	slots := map[string]*branchSlot{own.folder: own}
	for _, rename := range renames {
		folder := branchFolder(rename.From)
		if slots[folder] != nil {
			continue
		}
		s, err := r.open(ctx, folder)
		if err != nil {
			return nil, err
		}
		slots[folder] = newBranchSlot(folder, s)
	}

	event := &Renamed{}
	for _, rename := range renames {
		moving := slots[branchFolder(rename.From)].leave(rename)
		to := slots[branchFolder(rename.To)]
		if to != nil {
			entries, err := r.expand(ctx, moving)
			if err != nil {
				return nil, err
			}
			to.arrive(rename, moving, hasReview(entries))
		}
		if isUnrecorded(rename) {
			event.Moves = append(event.Moves, Move{ID: rename.ID, From: rename.From, To: rename.To, Events: moving})
		}
	}
	own.advance(len(own.rest))
	event.History = own.history
	return event, nil
}

// relevantRenames returns the renames that can affect which events a branch name has now.
func relevantRenames(folder string, renames []Rename) []Rename {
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
