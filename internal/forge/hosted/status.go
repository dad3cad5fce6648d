package hosted

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/lensgate/lensgate/internal/forge"
	"github.com/lensgate/lensgate/internal/ui/render"
	"github.com/lensgate/lensgate/report"
)

// statusName is that of the commit status which teams require. It is not the check's, since
// a check and a status of one name must both pass.
func (r *run) statusName() string { return r.CheckName + "/gate" }

// setStatus sets the gate's status. done is false only if it failed, and trying again could help.
func (r *run) setStatus(ctx context.Context, state forge.State, text string) (done bool) {
	status := forge.Status{Name: r.statusName(), State: state, Text: render.Inert(text), URL: r.resultURL()}
	err := r.Forge.SetStatus(ctx, r.head, status)
	switch {
	case errors.Is(err, forge.ErrForbidden):
		r.statusForbidden = true
		needed := r.nameMissingRight("the permission statuses: write")
		if r.Secretless && r.event.NoSecrets && r.pull != nil && r.pull.Fork {
			needed += ", which a fork's job does not get"
		}
		r.warn("the commit status %s was not set; that needs %s", status.Name, needed)
	case err != nil && state != forge.Pending:
		r.warn("the commit status %s could not be set, and is out of date until lensgate runs again (%v)", status.Name, err)
	}
	if r.Statuses && r.check.ID == 0 && !r.statusForbidden && !r.recordsInStatuses() {
		status.Name = r.CheckName
		err = cmp.Or(err, r.Forge.SetStatus(ctx, r.head, status))
	}
	return err == nil || forge.IsRefusal(err)
}

// nameMissingRight names what a token lacks. Only a forge with check runs gives a job's token permissions by these names.
func (r *run) nameMissingRight(permission string) string {
	if _, named := r.Forge.(forge.Checker); named {
		return permission
	}
	return "a token that may write to the repository"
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
	others := r.otherRuns(ctx)
	// The last status to be set counts, so a slow run must not undo a later one, unless it found a cause to hold.
	newest, ok := r.newestRun(others)
	switch {
	case !ok:
	case !newest.Done && state == forge.Passed:
		return // that run may yet hold, and will set it either way
	case r.OverriddenBy != "" && r.Report != nil && newest.Conclusion.State() == forge.Passed:
		// The override came during this review, so only this run can show what it passes over.
	case newest.Done && (r.Gate.Decision == report.Pass || r.Gate.Incomplete):
		r.overtaken = true
		state, text = newest.Conclusion.State(), newest.Title
	}
	if state == forge.Passed {
		held := r.findHeldPullAtHead(ctx, others)
		if held != 0 {
			state = forge.Failed
			text = fmt.Sprintf("pull request %d has the same commit, and is held. "+
				"Settle or close it, then comment /lensgate review", held)
			r.warn("the status %s fails, since %s", r.statusName(), text)
		}
	}
	if !r.setStatus(ctx, state, text) {
		r.Retryable = true
	}
}
