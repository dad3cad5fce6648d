package journal

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/sourcegraph/conc/iter"

	"github.com/lensgate/lensgate/internal/state/store"
	"github.com/lensgate/lensgate/report"
)

// A Census is every change in a store, with each report abridged.
type Census struct {
	Changes    []*Story
	Unreadable []Unreadable
	// SummaryError is why the summary could not be stored, which makes the next census as slow as this one.
	SummaryError error
}

// Unreadable is a record that a census had to do without.
type Unreadable struct {
	Record string `json:"record"`
	Why    string `json:"why"`
}

// A Story is all that is known of one change. After a rename, two can share reviews.
type Story struct {
	Name, Repository string
	Events           Events
	// Reviews are those that have ended, oldest first, the pruned ones included.
	Reviews []*report.Report
	// Lost says, by id, why one of Reviews is only the outline that it started with.
	Lost    map[string]Loss
	Running bool
	// Orphaned is set for reports that no readable journal names. They have no events.
	Orphaned bool

	prefix string
}

// A Loss is why a review has no report.
type Loss int

// The losses.
const (
	LostMissing    Loss = iota + 1 // its process died, or something other than prune removed the report
	LostPruned                     // by a release that kept no figures
	LostUnreadable                 // as [Census.Unreadable] says
)

// IsIn reports whether the change is filed under a repository, named as for [Open].
func (s *Story) IsIn(repository string) bool {
	return strings.HasPrefix(s.prefix, repositoryPrefix(repository))
}

// TakeCensus reads a whole store. The renames, which may be nil, are those of the repository named.
// With fresh it reads every record, and not only those that are newer than the stored summary.
func TakeCensus(ctx context.Context, from store.Store, repository string, renames RenameSource, fresh bool) (*Census, error) {
	snap, err := takeSnapshot(ctx, from, fresh)
	if err != nil {
		return nil, err
	}
	journals, err := Everything(ctx, snap, repository, renames)
	if err != nil {
		return nil, err
	}
	journals = append(journals, headless(snap)...)
	type loaded struct {
		story *Story
		err   error
	}
	results := iter.Map(journals, func(j **Journal) loaded {
		story, err := (*j).story(ctx, snap)
		return loaded{story, err}
	})
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}

	c := &Census{}
	var damaged []string
	for i, result := range results {
		if result.err != nil {
			damaged = append(damaged, journals[i].prefix)
			c.Unreadable = append(c.Unreadable, Unreadable{from.Locate(journals[i].prefix), result.err.Error()})
		} else if len(result.story.Events) > 0 {
			c.Changes = append(c.Changes, result.story)
		}
	}
	orphans := c.orphanedKeys(snap)
	// A change that was forgotten and begun again has new events under old keys, and its new reports show that up.
	isNew := func(key string) bool { return snap.fetched[key] }
	usedSummary := len(snap.fetched) < len(snap.events)+len(snap.reports)
	if usedSummary && slices.ContainsFunc(orphans, isNew) {
		return TakeCensus(ctx, from, repository, renames, true)
	}
	c.addOrphans(snap, orphans)
	for _, key := range slices.Sorted(maps.Keys(snap.failed)) {
		if strings.HasPrefix(key, "reports/") {
			c.Unreadable = append(c.Unreadable, Unreadable{from.Locate(key), snap.failed[key].Error()})
		}
	}
	if len(snap.fetched) >= worthASummary {
		c.SummaryError = snap.writeSummary(ctx, damaged)
	}
	return c, nil
}

// headless returns the journals that lack their first event, so that loading them says so.
func headless(snap *snapshot) (journals []*Journal) {
	last := ""
	for _, key := range snap.events {
		prefix := key[:strings.LastIndex(key, "events/")]
		if _, whole := slices.BinarySearch(snap.events, eventKey(prefix, 1)); !whole && prefix != last {
			journals = append(journals, at(snap, prefix, nil))
		}
		last = prefix
	}
	return journals
}

func (j *Journal) story(ctx context.Context, snap *snapshot) (*Story, error) {
	state, err := j.Load(ctx)
	if err != nil {
		return nil, err
	}
	reports, pruned := map[string]*report.Report{}, map[string]Pruned{}
	for _, r := range state.Reviews {
		reports[r.ID] = r
	}
	// The event is where the review started, which after a rename is no part of the change's own events.
	for _, s := range j.series {
		for _, entry := range s.entries {
			if e, ok := entry.event.(Pruned); ok {
				pruned[e.ID] = e
			}
		}
	}
	clear(j.series)

	s := &Story{Events: state.Events, Lost: map[string]Loss{}, Running: state.Holder != nil && state.Holder.Review != nil, prefix: j.prefix}
	for _, event := range state.Events {
		switch e := event.(type) {
		case Renamed:
			s.Name = e.Moves[len(e.Moves)-1].To
		case ReviewStarted:
			s.Name, s.Repository = nameOfChange(e.Review.Change), e.Review.Change.Repository
			removal, wasPruned := pruned[e.ID]
			r := cmp.Or(reports[e.ID], removal.Review)
			switch {
			case r == nil && !wasPruned:
				continue // It was withdrawn, or is running.
			case r == nil:
				r, s.Lost[e.ID] = e.Review, LostPruned
			case snap.failed[ReportKey(e.ID)] != nil:
				s.Lost[e.ID] = LostUnreadable
			case r.Failure == Died:
				s.Lost[e.ID] = LostMissing
			}
			s.Reviews = append(s.Reviews, r)
		}
	}
	return s, nil
}

func nameOfChange(c report.Change) string {
	if c.PullRequest > 0 {
		return fmt.Sprint("#", c.PullRequest)
	}
	return c.Branch
}

// orphanedKeys returns the readable reports that are in no story.
func (c *Census) orphanedKeys(snap *snapshot) (keys []string) {
	named := map[string]bool{}
	for _, s := range c.Changes {
		for _, r := range s.Reviews {
			named[r.ID] = true
		}
	}
	for _, key := range snap.reports {
		if !named[strings.TrimSuffix(path.Base(key), ".json")] && snap.failed[key] == nil {
			keys = append(keys, key)
		}
	}
	return keys
}

// addOrphans makes changes of reports, by what those say of themselves.
func (c *Census) addOrphans(snap *snapshot, keys []string) {
	stories := map[[2]string]*Story{}
	for _, key := range keys {
		r, err := report.Decode(snap.records[key])
		if err != nil {
			snap.failed[key] = err
			continue
		}
		id := [2]string{r.Change.Repository, nameOfChange(r.Change)}
		if stories[id] == nil {
			stories[id] = &Story{Repository: id[0], Name: id[1], Orphaned: true}
			c.Changes = append(c.Changes, stories[id])
		}
		stories[id].Reviews = append(stories[id].Reviews, r)
	}
}
