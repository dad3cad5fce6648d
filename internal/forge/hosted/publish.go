package hosted

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/forge"
	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/internal/ui/render"
	"github.com/lensgate/lensgate/report"
)

// rejoinCheck takes over the check of this job's earlier attempt, so that it is
// not left running for ever.
func (r *run) rejoinCheck(ctx context.Context) {
	if r.Resume == nil || r.head == "" || r.checker == nil {
		return
	}
	checks, _ := r.checker.Checks(ctx, r.CheckName, r.head) // If this fails, a new check is made.
	i := slices.IndexFunc(checks, func(c forge.Check) bool { return c.Job == r.Resume.Job && !c.Done })
	if i >= 0 {
		r.check = checks[i]
	}
}

// start shows that a review is under way.
func (r *run) start(ctx context.Context) {
	if r.recordsInStatuses() {
		r.startRecord(ctx)
	} else {
		r.startCheck(ctx)
		r.setStatus(ctx, forge.Pending, "Reviewing")
	}
	r.acknowledge(ctx)
}

// startRecord sets the gate's status first. The record's status always succeeds, and must never be a commit's only one.
func (r *run) startRecord(ctx context.Context) {
	r.setStatus(ctx, forge.Pending, "Reviewing")
	if !r.statusForbidden {
		r.startCheck(ctx)
	}
}

func (r *run) startCheck(ctx context.Context) {
	if r.check.ID == 0 && r.checker != nil {
		job := ""
		if r.Resume != nil {
			job = r.Resume.Job
		}
		var err error
		r.check, err = r.checker.StartCheck(ctx, r.CheckName, r.head, r.DetailsURL, job)
		if err != nil && !r.Statuses {
			r.warn("no check run was made; that needs an App's or a workflow's token with checks: write, "+
				"which forks and Dependabot do not get (%v)", err)
		}
	}
}

// storeHTML renders the report, and stores that beside it in a store that lasts.
func (r *run) storeHTML(ctx context.Context) {
	if r.Report == nil || r.Report.DryRun {
		return
	}
	var err error
	r.Page, err = app.HTML(ctx, r.Report, r.target)
	if err == nil && r.Carrier == nil {
		err = r.Store.Put(ctx, journal.PageKey(r.Report.ID), r.Page)
	}
	if err != nil {
		r.warn("the report was not stored as HTML (%v)", err)
	}
}

// publish tells the forge the result. A failure here is a warning, and changes nothing.
func (r *run) publish(ctx context.Context) {
	record := r.checkText(ctx)
	if r.check.ID != 0 {
		r.finishCheck(ctx, record)
	}
	r.finishStatus(ctx)
	if !r.mayWriteOnPull() {
		return
	}
	if r.Comments {
		r.postComments(ctx)
	}
	if (r.Describe || r.Approve) && !r.pull.Closed && !r.overtaken {
		r.updateDescriptionAndApproval(ctx)
	}
}

func (r *run) finishCheck(ctx context.Context, record string) {
	finished, err := r.checker.FinishCheck(ctx, r.check, forge.Outcome{
		Conclusion: r.conclusion(), Title: render.Inert(r.Headline()), Summary: r.Markdown(r.Forge.MaxText()),
		Text: record, Annotations: r.Annotations(),
	})
	r.Annotated = err == nil && !r.recordsInStatuses()
	r.Retryable = r.Retryable || !finished
	switch {
	case err == nil:
	case r.recordsInStatuses():
		r.warn("this run's record was not kept, so the next run may have to ask what is still open (%v)", err)
	case finished:
		r.warn("not every annotation reached the check (%v)", err)
	default:
		r.warn("the check could not be finished, and shows as running until lensgate runs again (%v)", err)
	}
}

// updateDescriptionAndApproval does nothing if the head has moved. A check belongs to its commit,
// but these two belong to whichever head is newest.
func (r *run) updateDescriptionAndApproval(ctx context.Context) {
	now, err := r.Forge.Pull(ctx, r.pull.Number)
	if err != nil {
		r.warn("the description and the approval were left as they were (%v)", err)
		return
	}
	if r.isSuperseded(now) {
		r.warn("the pull request has moved on to %.7s, so its description and approval are left to that run", now.Head)
		return
	}
	if r.Describe {
		if err := r.describe(ctx, now); err != nil {
			r.warn("the description was not updated; that needs %s (%v)", r.nameMissingRight("pull-requests: write"), err)
		}
	}
	if r.Approve {
		if err := r.approve(ctx, now); err != nil {
			r.warn("the approval was not brought up to date; that needs %s (%v)",
				r.nameMissingRight("pull-requests: write, and a repository that lets workflows approve"), err)
		}
	}
}

// describe keeps our section of a description that has just been read.
func (r *run) describe(ctx context.Context, pull *forge.Pull) error {
	const limit = 4000
	text := r.shortMarkdown(limit)
	if r.summary.Text != "" {
		text += render.CommentText(r.summary.Text) + "\n\n"
	}
	body := pull.WithSection(text + "At " + r.head[:7] + ".")
	switch {
	case len(body) > r.Forge.MaxText():
		return errors.New("the description has no room left")
	case body == pull.Body:
		return nil
	}
	return r.Forge.SetBody(ctx, pull.Number, body)
}

// conclusion returns how the check ends. A hold never gets one that a forge would let a merge through on.
func (r *run) conclusion() forge.Conclusion {
	switch {
	case r.Skipped && r.pull.Draft && r.engine.Config.Review.Gate != "never":
		return forge.ActionRequired // Otherwise it could be merged between being marked ready and the next run.
	case r.Skipped:
		return forge.Skipped
	case r.Gate.Decision == report.Pass:
		return forge.Success
	}
	return forge.Failure
}

func (r *run) approve(ctx context.Context, pull *forge.Pull) error {
	self := r.self(ctx)
	approvals, err := r.Forge.Approvals(ctx, pull.Number, self)
	if err != nil {
		return err
	}
	// A note means that a decision helped the change to pass. An author must not get an approval by waiving findings.
	earned := r.Report != nil && r.Gate.Decision == report.Pass && len(r.Gate.Notes) == 0 && hasReadAny(r.Report)
	switch {
	case !earned:
		for _, approval := range approvals {
			why := fmt.Sprintf("lensgate does not approve %.7s; see its check.", r.head)
			err = cmp.Or(err, r.Forge.Withdraw(ctx, pull.Number, approval, why))
		}
	case self == "" || pull.Author == "":
		r.warn("not approved: it is not known who opened the pull request, or whose token this is")
	case strings.EqualFold(self, pull.Author):
		r.warn("not approved: %s opened the pull request, and this is its own token", self)
	case !slices.ContainsFunc(approvals, func(a forge.Approval) bool { return a.Commit == r.head }):
		err = r.Forge.Approve(ctx, pull.Number, r.head, "lensgate review "+r.Report.ID+" found nothing that blocks.")
	}
	return err
}
