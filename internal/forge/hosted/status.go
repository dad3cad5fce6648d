package hosted

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/lensgate/lensgate/internal/forge"
	"github.com/lensgate/lensgate/internal/ui/render"
	"github.com/lensgate/lensgate/report"
)

// statusName is that of the commit status which teams require. It is not the check's, since
// a check and a status of one name must both pass.
func (r *run) statusName() string { return r.CheckName + "/gate" }

// setStatus reports whether there is nothing to be gained by trying again.
func (r *run) setStatus(ctx context.Context, state forge.State, text string) (done bool) {
	status := forge.Status{Name: r.statusName(), State: state, Text: render.Inert(text), URL: r.resultURL()}
	err := r.Forge.SetStatus(ctx, r.head, status)
	switch {
	case errors.Is(err, forge.ErrForbidden):
		r.statusForbidden = true
		r.warn("the commit status %s was not set; that needs the permission statuses: write, which a fork's job does not get", status.Name)
	case err != nil && state != forge.Pending:
		r.warn("the commit status %s could not be set, and is out of date until lensgate runs again (%v)", status.Name, err)
	}
	if r.Statuses && r.check.ID == 0 && !r.statusForbidden {
		status.Name = r.CheckName
		err = cmp.Or(err, r.Forge.SetStatus(ctx, r.head, status))
	}
	return err == nil || forge.IsRefusal(err)
}

// resultURL is the page with the whole result, or "".
func (r *run) resultURL() string { return cmp.Or(r.check.URL, r.DetailsURL) }

// finishStatus gives the status its final state. A queue waits for one whatever has become of its pull request.
func (r *run) finishStatus(ctx context.Context) {
	closed := r.pull != nil && r.pull.Closed && r.event.Kind != forge.Queued
	if r.head == "" || closed && r.check.ID == 0 {
		return
	}
	state, text := r.conclusion().State(), r.Headline()
	// The last status to be set counts, so a slow run must not undo a later one, unless it found a cause to hold.
	switch newer := r.newerChecks(ctx); {
	case len(newer) == 0:
	case !newer[0].Done && state == forge.Passed:
		return // that run may yet hold, and will set it either way
	case newer[0].Done && (r.Gate.Decision == report.Pass || r.Gate.Incomplete):
		r.overtaken = true
		state, text = newer[0].Conclusion.State(), newer[0].Title
	}
	if !r.setStatus(ctx, state, text) {
		r.Retryable = true
	}
}

// newerChecks returns those of the runs on this head that began after this one, newest first.
// Runs that share a store need none: they know what the others did.
func (r *run) newerChecks(ctx context.Context) []forge.Check {
	if r.Carrier == nil || r.check.ID == 0 {
		return nil
	}
	checks, _ := r.checker.Checks(ctx, r.CheckName, r.head) // then this run's word stands
	return slices.DeleteFunc(checks, func(c forge.Check) bool { return c.ID <= r.check.ID || c.App != r.check.App })
}

// recordNewerDecisions takes over what later runs on this head have recorded while this one was reviewing.
func (r *run) recordNewerDecisions(ctx context.Context) error {
	if r.pull == nil {
		return nil
	}
	var newer checkRecord
	for _, check := range slices.Backward(r.newerChecks(ctx)) {
		if record, ok := decodeCheckRecord(check.Text); ok && record.Pull == r.pull.Number {
			newer.absorb(record)
		}
	}
	if len(newer.Decisions) == 0 {
		return nil
	}
	state, err := r.engine.Journal.Load(ctx)
	if err != nil {
		return err
	}
	return r.record(ctx, state, newer.Decisions)
}
