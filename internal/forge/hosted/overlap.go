package hosted

import (
	"context"
	"slices"

	"github.com/lensgate/lensgate/gate"
	"github.com/lensgate/lensgate/internal/forge"
	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/report"
)

// An otherRun is the check of another run on this head. Its record is zero if it has none.
type otherRun struct {
	forge.Check
	record checkRecord
}

// otherRuns returns the other runs on this head, newest first.
func (r *run) otherRuns(ctx context.Context) (others []otherRun) {
	if r.check.ID == 0 {
		return nil
	}
	checks, err := r.checker.Checks(ctx, r.CheckName, r.head)
	if err != nil {
		r.warn("the other runs on this commit could not be read, so this run's word stands (%v)", err)
	}
	for _, check := range checks {
		if check.ID == r.check.ID || check.App != r.check.App {
			continue
		}
		other := otherRun{Check: check}
		if record, ok := decodeCheckRecord(check.Text); ok {
			other.record = record
		}
		others = append(others, other)
	}
	return others
}

// pullNumber is 0 for a branch.
func (r *run) pullNumber() int {
	if r.pull == nil {
		return 0
	}
	return r.pull.Number
}

// newestRun returns the last run that began after this one, and may be about the same change.
func (r *run) newestRun(others []otherRun) (newest otherRun, ok bool) {
	for _, other := range others {
		mayBeOurs := !other.Done || other.record.Pull == 0 && other.Conclusion.State() == forge.Failed
		if other.ID > r.check.ID && (mayBeOurs || other.record.Pull == r.pullNumber()) {
			return other, true
		}
	}
	return otherRun{}, false
}

// findHeldPullAtHead returns the number of another open pull request that has this head and is held, or 0.
// A status belongs to a commit, so a pass for this change would let that one merge too.
func (r *run) findHeldPullAtHead(ctx context.Context, others []otherRun) int {
	seen := map[int]bool{0: true, r.pullNumber(): true}
	for _, other := range others {
		number := other.record.Pull
		if !seen[number] && other.Conclusion.State() == forge.Failed {
			pull, err := r.Forge.Pull(ctx, number)
			if err != nil || !pull.Closed && pull.Head == r.head {
				return number
			}
		}
		seen[number] = true
	}
	return 0
}

// recordNewerDecisions takes over what later runs on this head have recorded while this one was reviewing.
// Runs that share a store have no need to.
func (r *run) recordNewerDecisions(ctx context.Context) error {
	if r.pull == nil || r.Carrier == nil {
		return nil
	}
	var newer checkRecord
	for _, other := range slices.Backward(r.otherRuns(ctx)) {
		if other.ID > r.check.ID && other.record.Pull == r.pull.Number {
			newer.merge(other.record)
		}
	}
	if len(newer.Decisions) == 0 {
		return nil
	}
	state, err := r.engine.Journal.Load(ctx)
	if err != nil {
		return err
	}
	return r.appendMissing(ctx, state, newer.Decisions)
}

// reconsiderPass asks the gate again if a run that overlapped this one has found a blocker, or asked
// a question. Two readings of one change can differ, and the one that ends last must not hide the other.
func (r *run) reconsiderPass(ctx context.Context) error {
	if r.pull == nil || r.Carrier == nil || r.Skipped || r.judgement.Gate.Decision != report.Pass {
		return nil
	}
	var unseen checkRecord
	for _, other := range slices.Backward(r.otherRuns(ctx)) {
		if other.record.Pull == r.pull.Number && !slices.Contains(r.earlier.checks, other.ID) {
			unseen.merge(other.record)
		}
	}
	if len(unseen.Blockers)+len(unseen.Questions) == 0 {
		return nil
	}
	state, err := r.engine.Journal.Load(ctx)
	if err != nil {
		return err
	}
	if err := r.appendMissing(ctx, state, append(unseen.holdsUnknownTo(state), unseen.Decisions...)); err != nil {
		return err
	}
	state, err = r.loadVetted(ctx)
	if err != nil {
		return err
	}
	if err := r.judge(ctx, state); err != nil {
		return err
	}
	if r.Report != nil {
		r.Report.Gate = r.Gate
	}
	return nil
}

// holdsUnknownTo returns the events that tell a store of the open blockers and questions that it has never had.
func (m checkRecord) holdsUnknownTo(state *journal.State) (events []journal.Event) {
	have := trackedOf(state)
	blockers := slices.DeleteFunc(slices.Clone(m.Blockers), func(t report.TrackedFinding) bool {
		return t.Status != report.StatusOpen || containsFinding(have, t)
	})
	if len(blockers) > 0 {
		events = append(events, journal.Recovered{Review: m.Review, Findings: slices.Concat(state.Recovered, blockers)})
	}
	for _, question := range m.Questions {
		if !slices.ContainsFunc(state.Answers, func(a gate.Answer) bool { return a.Question == question }) {
			events = append(events, journal.Asked{Question: question})
		}
	}
	return events
}
