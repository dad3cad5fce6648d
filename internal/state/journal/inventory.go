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

// A Inventory is every change in a store, with each report abridged.
type Inventory struct {
	Changes    []*ChangeHistory
	Unreadable []Unreadable
	// SummaryError is why the summary could not be stored, which makes the next inventory as slow as this one.
	SummaryError error
}

// Unreadable is a record that an inventory had to do without.
type Unreadable struct {
	Record string `json:"record"`
	Why    string `json:"why"`
}

// A ChangeHistory is all that is known of one change. After a rename, two can share reviews.
type ChangeHistory struct {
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
	LostPruned                     // it was pruned by a release that kept no figures
	LostUnreadable                 // [Inventory.Unreadable] says why
)

// IsIn reports whether the change is filed under a repository, named as for [Open].
func (s *ChangeHistory) IsIn(repository string) bool {
	return strings.HasPrefix(s.prefix, repositoryPrefix(repository))
}

// ReadInventory reads a whole store. The renames, which may be nil, are those of the repository named.
// With fresh it reads every record, and not only those that are newer than the stored summary.
func ReadInventory(
	ctx context.Context, from store.Store, repository string, renames RenameSource, fresh bool,
) (*Inventory, error) {
	snap, err := takeSnapshot(ctx, from, fresh)
	if err != nil {
		return nil, err
	}
	journals, err := AllInStore(ctx, snap, repository, renames)
	if err != nil {
		return nil, err
	}
	journals = append(journals, journalsWithoutFirstEvent(snap)...)
	c := &Inventory{}
	damaged := c.addStories(ctx, snap, journals)
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}

	orphans := c.orphanedKeys(snap)
	// A change that was forgotten and begun again has new events under keys for which the summary
	// has the old ones. Its new reports then look like orphans, so everything is read again.
	isNew := func(key string) bool { return snap.fetched[key] }
	usedSummary := len(snap.fetched) < len(snap.events)+len(snap.reports)
	if usedSummary && slices.ContainsFunc(orphans, isNew) {
		return ReadInventory(ctx, from, repository, renames, true)
	}
	c.addOrphans(snap, orphans)
	for _, key := range slices.Sorted(maps.Keys(snap.failed)) {
		if strings.HasPrefix(key, "reports/") {
			c.Unreadable = append(c.Unreadable, Unreadable{from.Locate(key), snap.failed[key].Error()})
		}
	}
	if len(snap.fetched) >= minFetchesForSummary {
		c.SummaryError = snap.writeSummary(ctx, damaged)
	}
	return c, nil
}

// addStories loads the journals in parallel, and returns the prefixes of those that could not be read.
func (c *Inventory) addStories(ctx context.Context, snap *snapshot, journals []*Journal) (damaged []string) {
	type loaded struct {
		story *ChangeHistory
		err   error
	}
	results := iter.Map(journals, func(j **Journal) loaded {
		story, err := (*j).loadStory(ctx, snap)
		return loaded{story, err}
	})

	for i, result := range results {
		if result.err != nil {
			damaged = append(damaged, journals[i].prefix)
			c.Unreadable = append(c.Unreadable, Unreadable{snap.Locate(journals[i].prefix), result.err.Error()})
		} else if len(result.story.Events) > 0 {
			c.Changes = append(c.Changes, result.story)
		}
	}
	return damaged
}

// journalsWithoutFirstEvent returns the damaged journals that [Everything] misses, so that loading them reports the damage.
func journalsWithoutFirstEvent(snap *snapshot) (journals []*Journal) {
	last := ""
	for _, key := range snap.events {
		prefix := key[:strings.LastIndex(key, "events/")]
		_, hasFirst := slices.BinarySearch(snap.events, eventKey(prefix, 1))
		if !hasFirst && prefix != last {
			journals = append(journals, newJournal(snap, prefix, nil))
		}
		last = prefix
	}
	return journals
}

func (j *Journal) loadStory(ctx context.Context, snap *snapshot) (*ChangeHistory, error) {
	state, err := j.Load(ctx)
	if err != nil {
		return nil, err
	}
	reports := map[string]*report.Report{}
	for _, r := range state.Reviews {
		reports[r.ID] = r
	}
	// A Pruned event is in the series in which its review started. After a rename, it is not among the change's own events.
	pruned := map[string]Pruned{}
	for _, s := range j.series {
		for _, entry := range s.entries {
			if e, ok := entry.event.(Pruned); ok {
				pruned[e.ID] = e
			}
		}
	}
	clear(j.series)

	running := state.Holder != nil && state.Holder.Review != nil
	s := &ChangeHistory{Events: state.Events, Lost: map[string]Loss{}, Running: running, prefix: j.prefix}
	for _, event := range state.Events {
		switch e := event.(type) {
		case Renamed:
			s.Name = e.Moves[len(e.Moves)-1].To
		case ReviewStarted:
			s.Name = nameOfChange(e.Review.Change)
			s.Repository = e.Review.Change.Repository
			removal, wasPruned := pruned[e.ID]
			r := cmp.Or(reports[e.ID], removal.Review)
			switch {
			case r == nil && !wasPruned:
				continue // It was withdrawn, or is running.
			case r == nil:
				r = e.Review
				s.Lost[e.ID] = LostPruned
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
func (c *Inventory) orphanedKeys(snap *snapshot) (keys []string) {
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

// addOrphans groups reports that no journal names into changes, by the repository and the branch or pull request in each.
func (c *Inventory) addOrphans(snap *snapshot, keys []string) {
	stories := map[[2]string]*ChangeHistory{}
	for _, key := range keys {
		r, err := report.Decode(snap.records[key])
		if err != nil {
			snap.failed[key] = err
			continue
		}
		id := [2]string{r.Change.Repository, nameOfChange(r.Change)}
		if stories[id] == nil {
			stories[id] = &ChangeHistory{Repository: id[0], Name: id[1], Orphaned: true}
			c.Changes = append(c.Changes, stories[id])
		}
		stories[id].Reviews = append(stories[id].Reviews, r)
	}
}
