package hosted

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/forge"
	"github.com/lensgate/lensgate/internal/ui/render"
	"github.com/lensgate/lensgate/report"
)

// A Result is what came of an event.
type Result struct {
	// Title says what happened, where no report does.
	Title  string
	Report *report.Report // with the gate as it stands now; nil if there is none
	Page   []byte         // the report as HTML
	Gate   report.Gate    // zero if the event called for no decision
	// Refusal is why there was no review, if that was for bad config or a limit.
	Refusal error
	// Retryable is set if the forge or the store failed us, so that it is worth trying again.
	Retryable bool
	// Unposted is set if a comment is missing that another run could post. The decision stands.
	Unposted bool
	// OverriddenBy names the person whose override lets the change pass, if that is what does.
	OverriddenBy string
	// Explained is what this run's summary and answers took. The report has what the review did.
	Explained report.Usage
	// Paused is set if time ran out. Nothing is decided, and the check still runs.
	Paused  bool
	Skipped bool
	// Annotated is set if the findings reached a check run.
	Annotated bool
	Warnings  []string
}

// Headline says in a line what came of the event.
func (r *Result) Headline() string {
	switch {
	case r.Report == nil || r.OverriddenBy != "":
		return r.heading()
	case r.Gate.Decision == report.Pass:
		return fmt.Sprintf("%s (%s)", r.Gate.Decision, withoutVerdict(r.Report))
	case r.Gate.Decision == report.Hold && r.Report.Verdict == report.Clean:
		return "hold (for a cause other than this review's findings)"
	}
	return fmt.Sprintf("%s (%s)", r.Gate.Decision, render.Headline(r.Report))
}

// heading is the headline without the decision, for a page that gives the decision below it.
func (r *Result) heading() string {
	switch {
	case r.OverriddenBy != "" && r.Report != nil:
		return fmt.Sprintf("overridden by %s (%s)", r.OverriddenBy, withoutVerdict(r.Report))
	case r.OverriddenBy != "":
		return fmt.Sprintf("overridden by %s (%s)", r.OverriddenBy, r.Title)
	case r.Report != nil && r.Gate.Decision == report.Pass:
		return withoutVerdict(r.Report)
	case r.Report != nil:
		return render.Headline(r.Report)
	}
	return r.Title
}

// withoutVerdict is a review's headline less "needs_work", which beside a pass would read as a contradiction.
func withoutVerdict(r *report.Report) string {
	return strings.TrimPrefix(render.Headline(r), string(report.NeedsWork)+": ")
}

// shortMarkdown returns the heading and the gate's decision, in at most limit bytes.
func (r *Result) shortMarkdown(limit int) string {
	if r.Report != nil {
		return render.Verdict(r.heading(), r.Report, limit)
	}
	return render.Notice(r.heading(), r.Gate, limit)
}

// Markdown returns the result in at most limit bytes.
func (r *Result) Markdown(limit int) string {
	if r.Report == nil {
		g := r.Gate
		g.Notes = slices.Concat(g.Notes, r.Warnings)
		return render.Notice(r.heading(), g, limit)
	}
	shown := *r.Report
	shown.Warnings = slices.Concat(r.Warnings, shown.Warnings)
	n := len(shown.Findings) - len(r.Annotations())
	if n > 0 {
		warning := fmt.Sprintf("%d finding(s) have no annotation, being on no line of the head or past the first %d",
			n, mostAnnotations)
		shown.Warnings = slices.Insert(shown.Warnings, 0, warning)
	}
	return render.MarkdownWithTitle(r.heading(), &shown, limit)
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
