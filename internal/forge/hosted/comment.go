package hosted

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/forge"
	"github.com/lensgate/lensgate/internal/forge/comments"
	"github.com/lensgate/lensgate/internal/ui/render"
	"github.com/lensgate/lensgate/pipeline"
	"github.com/lensgate/lensgate/report"
)

// self returns the login that the token acts as, or "".
func (r *run) self(ctx context.Context) string {
	if r.login == "" {
		r.login = r.check.Bot
	}
	if r.login == "" {
		r.login = r.Forge.Self(ctx)
	}
	return r.login
}

func (r *run) poster(ctx context.Context) *comments.Poster {
	return &comments.Poster{
		Forge: r.Forge, Number: r.pull.Number, Self: r.self(ctx), Scope: r.CheckName,
		Log: func(text string) { r.Log(pipeline.Event{Detail: text}) },
	}
}

// mayWriteOnPull reports whether this run may write on a pull request.
func (r *run) mayWriteOnPull() bool {
	return r.pull != nil && r.event.Kind != forge.Queued && !r.DryRun
}

// explain makes the calls whose words are only for people. Whatever comes of them, the gate stays as it is.
func (r *run) explain(ctx context.Context) {
	if !r.mayWriteOnPull() || r.judgement.Content == "" {
		return
	}
	x := &app.Explainer{Engine: r.engine, Job: r.job(), Content: r.judgement.Content, RetryFailed: r.byHand}
	rep := r.Report
	readByModel := rep != nil && rep.Model != report.NoModel && rep.Verdict != report.Failed && hasReadAny(rep)
	if (r.Comments || r.Describe) && readByModel {
		x.SpentUSD = rep.Usage.CostUSD
		r.summary = x.Summary(ctx, r.pull.Title, r.earlier.Summary)
		if r.summary.Failure != "" {
			r.warn("there is no summary of the change: %s", r.summary.Failure)
		}
	}
	x.RetryFailed = true
	if rep == nil || rep.StartedAt.Before(r.started.Truncate(time.Second)) {
		x.SpentUSD = 0 // that review was paid for under an earlier run's cap
	}
	r.answerRequests(ctx, x)
	r.Explained = x.Usage
}

func hasReadAny(r *report.Report) bool { return r.Count(report.FileSkipped) < len(r.Files) }

// postComments brings the threads and the summary up to date, and answers commands.
func (r *run) postComments(ctx context.Context) {
	u := comments.Update{
		Head: r.head, ByHand: r.byHand, Partial: true, Answers: r.answers(),
		NoThreadCommands: r.Secretless && r.pull.Fork,
		Quiet:            r.Report == nil && r.Refusal == nil && r.Gate.Decision == report.Pass,
		Overview: render.Overview{
			Title: r.Headline(), Gate: r.Gate, Report: r.Report, Summary: r.summary.Text, SummaryUsage: r.summary.Usage,
			Head: r.head, URL: r.resultURL(),
		},
		IsCurrent: func(ctx context.Context) (bool, error) {
			now, err := r.Forge.Pull(ctx, r.pull.Number)
			return err == nil && !now.Closed && !r.isSuperseded(now) && !r.overtaken, err
		},
	}
	// A mistaken command has a reply of its own.
	isAboutCommand := func(text string) bool { return strings.HasPrefix(text, "/lensgate ") }
	u.Overview.Warnings = slices.DeleteFunc(slices.Clone(r.Warnings), isAboutCommand)
	judged := r.judgement.Content != "" // Until the gate has been asked, no finding's state is known.
	if judged {
		u.Findings = r.findings()
	}
	rep := r.Report
	if rep != nil {
		u.Overview.Warnings = append(u.Overview.Warnings, rep.Warnings...)
		if judged && rep.Verdict != report.Failed && len(rep.Scope.LeftOut) == 0 {
			u.ReadBy = readersOf(rep)
			u.Partial = rep.Model == report.NoModel || len(r.Choices.Lenses) > 0 || r.Choices.Profile != ""
		}
	}
	err := r.poster(ctx).Post(ctx, u)
	switch {
	case errors.Is(err, forge.ErrForbidden):
		r.warn("not all comments were posted; that needs %s (%v)", r.nameMissingRight("the permission pull-requests: write"), err)
	case err != nil:
		r.Unposted = true
		r.warn("not all comments were posted; the next run makes up for that (%v)", err)
	}
}

// readersOf lists the reviewers of a whole review. Synthesis is one even where it was not needed.
func readersOf(r *report.Report) []string {
	readers := []string{report.RulesLens}
	for _, lens := range r.Lenses {
		readers = append(readers, lens.ID, report.SynthesisLens)
	}
	for _, taken := range r.Imports {
		readers = append(readers, taken.Tool)
	}
	return readers
}

// findings returns the change's findings as they are on this head: those that the report lists,
// and then the rest. For a blocker the gate's view counts, since the report may be an earlier one.
func (r *run) findings() []comments.Finding {
	tracked, deleted := map[string]report.TrackedFinding{}, map[string]bool{}
	for _, t := range r.judgement.Tracked {
		tracked[t.Finding.ID] = t
	}
	rep := cmp.Or(r.Report, &report.Report{})
	for _, f := range rep.Files {
		deleted[f.Path] = f.Kind == string(diff.Deleted)
	}
	var all []comments.Finding
	for _, f := range rep.Findings {
		status := report.StatusOpen
		t := tracked[f.ID]
		if t.HasBlocked {
			status = t.Status
			f.Check = t.Finding.Check
			f.LapsedWaiver = t.Finding.LapsedWaiver
		}
		all = append(all, r.withState(comments.Finding{Finding: f, Listed: true, InBase: deleted[f.File]}, status))
		delete(tracked, f.ID)
	}
	for _, t := range r.judgement.Tracked {
		if _, unlisted := tracked[t.Finding.ID]; unlisted {
			all = append(all, r.withState(comments.Finding{Finding: t.Finding}, t.Status))
		}
	}
	return all
}

func (r *run) withState(f comments.Finding, status report.Status) comments.Finding {
	waiver := slices.IndexFunc(r.waivers, func(w report.Waiver) bool { return w.Covers(f.Finding, time.Now()) })
	switch {
	case status == report.StatusFixed:
		f.State = comments.Fixed
	case status == report.StatusAbsent:
		f.State = comments.Absent
	case waiver >= 0:
		f.State = comments.Waived
		f.Why = r.waivers[waiver].By + ": " + r.waivers[waiver].Reason
	case status == report.StatusWithdrawn:
		f.State = comments.Dropped
	case f.Refuted():
		f.State = comments.Refuted
		f.Why = fmt.Sprintf("%s (%s:%d)", f.Check.Reason, f.Check.File, f.Check.Line)
	}
	return f
}
