package hosted

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/diff"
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
	checks, _ := r.checker.Checks(ctx, r.CheckName, r.head) // or a new one is made
	if i := slices.IndexFunc(checks, func(c forge.Check) bool { return c.Job == r.Resume.Job && !c.Done }); i >= 0 {
		r.check = checks[i]
	}
}

func (r *run) startCheck(ctx context.Context) {
	if r.check.ID != 0 || r.checker == nil {
		return
	}
	job := ""
	if r.Resume != nil {
		job = r.Resume.Job
	}
	var err error
	if r.check, err = r.checker.StartCheck(ctx, r.CheckName, r.head, r.DetailsURL, job); err != nil && r.Statuses {
		err = r.Forge.SetStatus(ctx, r.head, forge.Status{Name: r.CheckName, State: forge.Pending, Text: "Reviewing"})
	}
	if err != nil {
		r.warn("no check run was made; that needs an App's or a workflow's token with checks: write, which forks and Dependabot do not get (%v)", err)
	}
}

// keepPage renders the report, and stores that beside it in a store that lasts.
func (r *run) keepPage(ctx context.Context) {
	if r.Report == nil || r.Report.DryRun {
		return
	}
	var err error
	if r.Page, err = app.HTML(ctx, r.Report, r.target); err == nil && r.Carrier == nil {
		err = r.Store.Put(ctx, journal.PageKey(r.Report.ID), r.Page)
	}
	if err != nil {
		r.warn("the report was not stored as HTML (%v)", err)
	}
}

// publish tells GitHub the result. A failure here is a warning, and changes nothing.
func (r *run) publish(ctx context.Context) {
	record := r.checkText(ctx)
	if r.check.ID != 0 {
		finished, err := r.checker.FinishCheck(ctx, r.check, forge.Outcome{
			Conclusion: r.conclusion(), Title: render.Inert(r.Headline()), Summary: r.Markdown(r.Forge.MaxText()), Text: record, Annotations: r.Annotations(),
		})
		r.Annotated, r.Retryable = err == nil, r.Retryable || !finished
		if err != nil && finished {
			r.warn("not every annotation reached the check (%v)", err)
		} else if err != nil {
			r.warn("the check could not be finished, and shows as running until lensgate runs again (%v)", err)
		}
	} else if r.Statuses && r.head != "" && (r.pull == nil || !r.pull.Closed) {
		if err := r.Forge.SetStatus(ctx, r.head, forge.Status{Name: r.CheckName, State: r.conclusion().State(), Text: render.Inert(r.Headline())}); err != nil {
			r.Retryable = true
			r.warn("the commit status could not be set (%v)", err)
		}
	}
	if r.pull == nil || r.pull.Closed || r.event.Kind == forge.Queued || !r.Describe && !r.Approve {
		return
	}

	// A check belongs to its commit, but these belong to whichever head is newest.
	now, err := r.Forge.Pull(ctx, r.pull.Number)
	if err != nil {
		r.warn("the description and the approval were left as they were (%v)", err)
		return
	}
	if r.superseded(now) {
		r.warn("the pull request has moved on to %.7s, so its description and approval are left to that run", now.Head)
		return
	}
	if r.Describe {
		const limit = 4000
		if err := r.Forge.SetBody(ctx, now.Number, now.WithSection(r.top(limit)+"At "+r.head[:7]+".")); err != nil {
			r.warn("the description was not updated; that needs pull-requests: write (%v)", err)
		}
	}
	if r.Approve {
		if err := r.approve(ctx, now); err != nil {
			r.warn("the approval was not brought up to date; that needs pull-requests: write, and a repository that lets workflows approve (%v)", err)
		}
	}
}

// conclusion never holds with a word that would let the merge through.
func (r *run) conclusion() forge.Conclusion {
	switch {
	case r.Skipped && r.pull.Draft && r.engine.Config.Review.Gate != "never":
		return forge.ActionRequired // or marking it ready would open a moment to merge in
	case r.Skipped:
		return forge.Skipped
	case r.Gate.Decision == report.Pass:
		return forge.Success
	}
	return forge.Failure
}

func (r *run) approve(ctx context.Context, pull *forge.Pull) error {
	self := r.check.Bot
	if self == "" {
		self = r.Forge.Self(ctx)
	}
	approvals, err := r.Forge.Approvals(ctx, pull.Number, self)
	if err != nil {
		return err
	}
	// A pass with a note was helped: an author could otherwise waive their way to an approval.
	earned := r.Report != nil && r.Gate.Decision == report.Pass && len(r.Gate.Notes) == 0 && r.Report.Count(report.FileSkipped) < len(r.Report.Files)
	switch {
	case !earned:
		for _, approval := range approvals {
			err = cmp.Or(err, r.Forge.Withdraw(ctx, pull.Number, approval, fmt.Sprintf("lensgate does not approve %.7s; see its check.", r.head)))
		}
	case self == "" || pull.Author == "":
		r.warn("not approved: it is not known who opened the pull request, or whose token this is")
	case strings.EqualFold(self, pull.Author):
		r.warn("not approved: %s opened the pull request, and this is its own token", self)
	case !slices.ContainsFunc(approvals, func(a forge.Approval) bool { return a.Commit == r.head }):
		err = r.Forge.Approve(ctx, pull.Number, r.head, "lensgate review "+r.Report.ID+" found nothing above medium.")
	}
	return err
}

// Headline says in a line what came of the event.
func (r *Result) Headline() string {
	if r.Report != nil {
		return fmt.Sprintf("%s (%s)", r.Gate.Decision, render.Headline(r.Report))
	}
	return r.Title
}

func (r *Result) top(limit int) string {
	if r.Report != nil {
		return render.Verdict(r.Report, limit)
	}
	return render.Notice(r.Title, r.Gate, limit)
}

// Markdown returns the result in at most limit bytes.
func (r *Result) Markdown(limit int) string {
	if r.Report == nil {
		g := r.Gate
		g.Notes = slices.Concat(g.Notes, r.Warnings)
		return render.Notice(r.Title, g, limit)
	}
	shown := *r.Report
	shown.Warnings = slices.Concat(r.Warnings, shown.Warnings)
	if n := len(shown.Findings) - len(r.Annotations()); n > 0 {
		shown.Warnings = slices.Insert(shown.Warnings, 0, fmt.Sprintf("%d finding(s) have no annotation, being on no line of the head or past the first %d", n, mostAnnotations))
	}
	return render.Markdown(&shown, limit)
}

// mostAnnotations bounds the requests that one review takes.
const mostAnnotations = 500

// Annotations returns one for each finding on a line of the head, worst first.
func (r *Result) Annotations() []forge.Annotation {
	if r.Report == nil {
		return nil
	}
	inHead := map[string]bool{}
	for _, f := range r.Report.Files {
		inHead[f.Path] = f.Kind != string(diff.Deleted)
	}
	var annotations []forge.Annotation
	for _, f := range r.Report.Findings {
		if !inHead[f.File] || f.LineStart == 0 || len(annotations) == mostAnnotations {
			continue
		}
		level := "notice"
		if f.Holds() {
			level = "failure"
		} else if f.Severity == report.Medium {
			level = "warning"
		}
		annotations = append(annotations, forge.Annotation{
			Path: f.File, Start: f.LineStart, End: max(f.LineEnd, f.LineStart), Level: level,
			Title: render.Inert(string(f.Severity) + ": " + f.Title), Message: render.Remark(r.Report, f),
		})
	}
	return annotations
}
