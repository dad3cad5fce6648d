package hosted

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/lensgate/lensgate/internal/forge"
	"github.com/lensgate/lensgate/internal/review/shorten"
)

// statusChecks stands in for check runs on a forge that has none. A run leaves a status when it
// begins and another when it ends, and that one has the address and the digest of its record.
//
// Only statuses of our own account are read, and nobody can edit one. So a record cannot be
// planted, altered or swapped for an older one, and its removal is noticed.
type statusChecks struct {
	forge.Statuses
	recorder forge.Recorder
	fetched  map[string]string // the records so far, by digest
	// marksOnly is set where runs share a store. They need no records, only to know of each other.
	marksOnly bool
}

// The texts of those statuses. People see the last one, so each opens with what it is.
const (
	// beganFormat has the run's id and its job.
	beganFormat = "Kept for lensgate's next run: %d began %s"
	// endedFormat has the run's id, conclusion and pull request, and its record's address and digest.
	endedFormat = "Kept for lensgate's next run: %d ended %s %d %s %s"
)

// checkerOf returns nil for a forge on which a run can leave nothing.
func (h *Host) checkerOf() forge.Checker {
	switch can := h.Forge.(type) {
	case forge.Checker:
		return can
	case forge.Recorder:
		return &statusChecks{Statuses: h.Forge, recorder: can, fetched: map[string]string{}, marksOnly: h.Carrier == nil}
	}
	return nil
}

// recordsInStatuses reports whether the run's check is a stand-in, with no page and no annotations.
func (r *run) recordsInStatuses() bool {
	_, is := r.checker.(*statusChecks)
	return is
}

func recordStatus(check string) string { return check + "/record" }

// mark leaves a text in a status. That status always succeeds, so that it holds no merge where every status must pass.
func (s *statusChecks) mark(ctx context.Context, check forge.Check, text string) error {
	return s.SetStatus(ctx, check.Commit, forge.Status{Name: recordStatus(check.Name), State: forge.Passed, Text: text})
}

// StartCheck implements [forge.Checker]. A run's id is its time, which orders the runs of different
// commits, but is above that of every run on this commit whatever the runners' clocks say.
func (s *statusChecks) StartCheck(ctx context.Context, name, commit, _, job string) (forge.Check, error) {
	const longestJob = 150
	check := forge.Check{ID: time.Now().UnixMicro(), Name: name, Commit: commit, Job: job}
	earlier, _ := s.runs(ctx, name, commit) // Checks reports a failure, when the records are read.
	if len(earlier) > 0 {
		check.ID = max(check.ID, earlier[0].ID+1)
	}
	job = url.QueryEscape(job)
	if job == "" || len(job) > longestJob {
		job = "+" // An escaped space keeps the field from being empty.
	}
	err := s.mark(ctx, check, fmt.Sprintf(beganFormat, check.ID, job))
	if forge.IsRefusal(err) {
		return forge.Check{}, err
	}
	return check, nil // without its first mark a run can still read records, and leave its own
}

// FinishCheck implements [forge.Checker]. If the record cannot be kept, the mark says that there
// was one, so that the next run takes it for lost.
func (s *statusChecks) FinishCheck(ctx context.Context, check forge.Check, o forge.Outcome) (finished bool, err error) {
	const longestTitle = 140
	record, _ := decodeCheckRecord(o.Text)
	if s.marksOnly {
		err = s.mark(ctx, check, fmt.Sprintf(endedFormat, check.ID, o.Conclusion, record.Pull, noAddress, noRecord))
		return err == nil, err
	}
	kept := url.QueryEscape(shorten.Text(o.Title, longestTitle)) + " " + o.Text
	address, keepErr := s.recorder.Keep(ctx, check.Commit, recordStatus(check.Name), kept)
	if keepErr != nil {
		address = noAddress
	}
	err = s.mark(ctx, check, fmt.Sprintf(endedFormat, check.ID, o.Conclusion, record.Pull, address, digestOf(kept)))
	err = errors.Join(keepErr, err)
	return err == nil, err
}

// These stand in a mark for a record that could not be kept, and for the digest where there was none to keep.
const noAddress, noRecord = "-", "none"

func digestOf(kept string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.TrimSpace(kept))))
}

// A markedRun is a run as its statuses tell of it.
type markedRun struct {
	forge.Check
	pull            int
	address, digest string
}

// runs returns the runs on a commit, newest first.
func (s *statusChecks) runs(ctx context.Context, name, commit string) ([]*markedRun, error) {
	statuses, err := s.recorder.OwnStatuses(ctx, commit, recordStatus(name))
	var runs []*markedRun
	for _, status := range statuses {
		run, ok := readRunMark(status.Text)
		if !ok {
			continue
		}
		run.Name, run.Commit, run.Started = name, commit, status.At
		i := slices.IndexFunc(runs, func(other *markedRun) bool { return other.ID == run.ID })
		switch {
		case i < 0:
			runs = append(runs, run)
		case run.Done:
			run.Started, run.Job = runs[i].Started, runs[i].Job
			runs[i] = run
		}
	}
	slices.SortFunc(runs, func(a, b *markedRun) int { return cmp.Compare(b.ID, a.ID) })
	return runs, err
}

func readRunMark(text string) (run *markedRun, ok bool) {
	run = &markedRun{}
	if _, err := fmt.Sscanf(text, beganFormat, &run.ID, &run.Job); err == nil {
		job, _ := url.QueryUnescape(run.Job) // or it has none
		run.Job = strings.TrimSpace(job)
		return run, run.ID > 0
	}
	run.Done = true
	_, err := fmt.Sscanf(text, endedFormat, &run.ID, &run.Conclusion, &run.pull, &run.address, &run.digest)
	return run, err == nil && run.ID > 0
}

// Checks implements [forge.Checker].
func (s *statusChecks) Checks(ctx context.Context, name, commit string) ([]forge.Check, error) {
	runs, err := s.runs(ctx, name, commit)
	if err != nil {
		return nil, err
	}
	var checks []forge.Check
	hasLater := map[int]bool{} // by pull request: a later record has all that an earlier one had
	for _, run := range runs {
		if run.Done {
			run.Title = "see the summary, or the last run's log"
			run.Text = checkRecord{Pull: run.pull}.encode()
		}
		if run.Done && run.digest != noRecord && !s.marksOnly {
			err := s.loadRecord(ctx, run)
			if err != nil && !errors.Is(err, forge.ErrGone) {
				return nil, err
			}
			if err != nil && !hasLater[run.pull] && run.Conclusion.State() == forge.Failed {
				run.Text = lostRecord(run).encode()
			}
			hasLater[run.pull] = hasLater[run.pull] || run.Text != ""
		}
		checks = append(checks, run.Check)
	}
	return checks, nil
}

// loadRecord gives a run its title and its record, or returns [forge.ErrGone].
func (s *statusChecks) loadRecord(ctx context.Context, run *markedRun) (err error) {
	kept, known := s.fetched[run.digest]
	if !known && run.address != noAddress {
		kept, err = s.recorder.Kept(ctx, run.Commit, run.address)
		if err != nil {
			return err
		}
	}
	if digestOf(kept) != run.digest {
		return forge.ErrGone
	}
	s.fetched[run.digest] = kept
	title, text, _ := strings.Cut(kept, " ")
	run.Title, _ = url.QueryUnescape(title) // we escaped it
	run.Text = text
	return nil
}

// lostRecord replaces the missing record of a run that held. A review that comes out clean this time must
// not clear what that run held for, so a person is asked.
func lostRecord(run *markedRun) checkRecord {
	question := fmt.Sprintf("lensgate held %.7s, and its record of why (run %d) is missing or altered. "+
		"Have the blockers of that run all been dealt with?", run.Commit, run.ID)
	return checkRecord{Pull: run.pull, Questions: []string{question}}
}
