package hosted

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/lensgate/lensgate/gate"
	"github.com/lensgate/lensgate/internal/forge"
	"github.com/lensgate/lensgate/internal/state/journal"
)

// restoreState reads the records of earlier checks, restores the store, and adds to it
// whatever it has lost.
func (r *run) restoreState(ctx context.Context) error {
	if r.pull != nil && r.check.ID != 0 {
		err := r.readChecks(ctx)
		r.earlier.checksRead = err == nil
		if err != nil && r.Carrier != nil && r.recordsInStatuses() {
			return fmt.Errorf("read the records of earlier runs, which alone know what is still open: %w", err)
		}
		if err != nil {
			r.warn("earlier checks could not be read, so decisions are rebuilt from comments alone (%v)", err)
		}
	}
	// A push to the default branch is a change of its own, with nothing to inherit.
	if r.Carrier != nil && (r.pull != nil || r.event.Branch != r.event.DefaultBranch) {
		r.Carrier.Restore(ctx, r.earlier.State)
	}
	state, err := r.engine.Journal.Load(ctx)
	if err != nil {
		return err
	}
	lost := r.earlier.Decisions
	for _, question := range r.earlier.Questions {
		if !slices.Contains(state.OpenQuestions(), question) {
			lost = append(lost, journal.Asked{Question: question})
		}
	}
	return r.appendMissing(ctx, state, append(lost, r.earlier.lostBlockers(state)...))
}

// appendMissing appends the events that the journal lacks.
func (r *run) appendMissing(ctx context.Context, state *journal.State, events []journal.Event) error {
	for _, e := range events {
		if slices.ContainsFunc(state.Events, func(have journal.Event) bool { return sameDecision(have, e) }) {
			continue
		}
		if err := r.engine.Journal.Append(ctx, e); err != nil {
			return err
		}
		state.Events = append(state.Events, e)
	}
	return nil
}

// commitsToSearch lists the commits that may have a record: the head, the heads before it, and then the change's
// commits, newest first. The first of them, as many as always says, are read even once a record has been found.
func (r *run) commitsToSearch(ctx context.Context) (commits []string, always int, err error) {
	commits = []string{r.pull.Head, r.head}
	if r.event.Kind != forge.Queued && r.event.Before != "" {
		commits = append(commits, r.event.Before)
	}
	commits = slices.Compact(commits)
	always = len(commits)
	if lister, ok := r.Forge.(forge.HeadLister); ok {
		former, err := lister.FormerHeads(ctx, r.pull.Number)
		if err != nil {
			return nil, 0, err
		}
		for _, head := range former {
			if !slices.Contains(commits, head) && len(commits) < commitsSearched {
				commits = append(commits, head)
			}
		}
		always = min(always+formerHeadsRead, len(commits))
	}
	log, err := r.Objects.Log(ctx, r.base, r.head)
	if err != nil {
		return nil, 0, err
	}
	for _, c := range slices.Backward(log[max(len(log)-commitsSearched, 0):]) {
		if !slices.Contains(commits, c.ID) {
			commits = append(commits, c.ID)
		}
	}
	return commits, always, nil
}

// readChecks gathers the records of earlier runs.
func (r *run) readChecks(ctx context.Context) error {
	commits, always, err := r.commitsToSearch(ctx)
	if err != nil {
		return err
	}
	found := map[int64]checkRecord{} // by check, whose ids rise with time
	for i := 0; i < len(commits) && (i < always || len(found) == 0); i++ {
		checks, err := r.checker.Checks(ctx, r.CheckName, commits[i])
		// The forge may have dropped a commit other than the head.
		gone := commits[i] != r.head && (forge.IsRefusal(err) || !r.recordsInStatuses())
		if err != nil && !gone {
			return err
		}
		for _, check := range checks {
			if check.ID == r.check.ID || check.App != r.check.App {
				continue
			}
			if commits[i] == r.head {
				r.earlier.firstCheck = check.Started
			}
			if m, ok := decodeCheckRecord(check.Text); ok && m.Pull == r.pull.Number {
				found[check.ID] = m
			}
		}
	}
	r.earlier.checks = slices.Sorted(maps.Keys(found))
	for _, id := range r.earlier.checks {
		r.earlier.merge(found[id])
	}
	return nil
}

// checkText returns the text for this run's check, and packs the store.
func (r *run) checkText(ctx context.Context) string {
	m, now := r.earlier, checkRecord{}
	if r.engine != nil {
		state, err := r.engine.Journal.Load(ctx)
		if err == nil {
			now = recordOf(state)
			m.Questions = slices.DeleteFunc(m.Questions, func(q string) bool {
				return slices.ContainsFunc(state.Answers, func(a gate.Answer) bool { return a.Question == q })
			})
		}
	}
	if r.Carrier != nil {
		now.State = r.Carrier.Pack(ctx)
	}
	if r.Report == nil {
		now.Review = "" // an older store must not pass for the latest
	}
	if !m.checksRead {
		return "" // so that the next run looks further back
	}
	now.Summary = r.summary
	m.merge(now)
	m.Pull = r.pull.Number
	return m.encode()
}
