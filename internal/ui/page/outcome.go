package page

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/internal/ui/render"
	"github.com/lensgate/lensgate/report"
)

// A Label is a few words, and the class that colours them.
type Label struct{ Label, Tone string }

// Outcome words how a review ended. A review that no model took part in is never called clean.
func Outcome(r *report.Report) Label {
	switch {
	case r.DryRun:
		return Label{"Dry run", "quiet"}
	case wasStopped(r):
		return Label{"Stopped", "bad"}
	case r.Verdict == report.Failed:
		return Label{"Failed", "bad"}
	case r.Verdict == report.NeedsHuman:
		return Label{"Needs a decision", "warn"}
	case r.Verdict == report.NeedsWork:
		return Label{"Needs work", "warn"}
	case len(r.Files) == 0:
		return Label{"Nothing to review", "quiet"}
	case r.Model == report.NoModel:
		return Label{"No model read it", "warn"}
	case isPartial(r):
		return Label{"Clean in the part that it read", "warn"}
	case r.Count(report.FileSkipped) == len(r.Files):
		return Label{"Every file was skipped", "warn"}
	}
	return Label{"Clean", "good"}
}

// isPartial reports whether a review left out some files, or some of the lenses that the policy asks for.
// A report does not store the policy, so the lenses are known only from what its gate said.
func isPartial(r *report.Report) bool {
	saysUnread := func(sentence string) bool {
		// A sentence about a finding quotes a model's title or a person's reason, which can say anything.
		return unreadSentence.MatchString(sentence) && !findingSentence.MatchString(sentence)
	}
	return len(r.Scope.LeftOut) > 0 || slices.ContainsFunc(slices.Concat(r.Gate.Reasons, r.Gate.Notes), saysUnread)
}

var (
	unreadSentence  = regexp.MustCompile(` (was|were) not read by `)
	findingSentence = regexp.MustCompile(`^\w+ finding \w+`)
)

func wasStopped(r *report.Report) bool {
	return r.Verdict == report.Failed && strings.Contains(r.Failure, "stopped by ")
}

// headline is a review's outcome with its count of findings.
func headline(r *report.Report) string { return headlineWith(Outcome(r).Label, r) }

func headlineWith(outcome string, r *report.Report) string {
	switch {
	case r.DryRun:
		return render.Headline(r)
	case r.Verdict == report.Failed && len(r.Findings) > 0:
		return fmt.Sprintf("%s: %s so far, %d blocking", outcome, render.Plural(len(r.Findings), "finding"), len(r.Blockers()))
	case len(r.Findings) > 0:
		return fmt.Sprintf("%s: %s, %d blocking", outcome, render.Plural(len(r.Findings), "finding"), len(r.Blockers()))
	case r.Verdict == report.Clean && r.Model != report.NoModel:
		return outcome + ": no findings"
	}
	return outcome
}

// A Failure says why a review failed, and what to do next.
type Failure struct {
	Title  string
	Causes []string // each only once, however many lenses it stopped
	Next   string
}

// failureOf returns nil for a review that did not fail.
func failureOf(r *report.Report) *Failure {
	if r.Verdict != report.Failed {
		return nil
	}
	f := &Failure{Title: "The review failed", Next: "Put that right, and review again."}
	if wasStopped(r) {
		f.Title, f.Next = "The review was stopped", "Review again when you are ready."
	}
	causes := []string{r.Failure}
	for _, lens := range r.Lenses {
		causes = append(causes, lens.Error)
	}
	for _, cause := range causes {
		known := slices.ContainsFunc(f.Causes, func(earlier string) bool { return strings.Contains(cause, earlier) })
		if cause != "" && !known {
			f.Causes = append(f.Causes, cause)
		}
	}
	unread := r.Count(report.FileFailed)
	if unread > 0 {
		f.Next = fmt.Sprintf("That left %s unread. %s", render.Plural(unread, "file"), f.Next)
	}
	return f
}

// factsWithoutFailure lists a review's details, but not the causes of its failure, which a page gives at its top.
func factsWithoutFailure(r *report.Report) [][2]string {
	failed := failureOf(r)
	return slices.DeleteFunc(render.Facts(r), func(fact [2]string) bool {
		isMentioned := func(cause string) bool { return strings.Contains(fact[1], cause) }
		return failed != nil && slices.ContainsFunc(failed.Causes, isMentioned)
	})
}

// describeContent names the commit, or the uncommitted edits, that a change is.
func describeContent(c report.Change) string {
	commits := render.Plural(len(c.Commits), "commit")
	switch {
	case c.Source == "patch":
		return "a patch"
	case c.Head != "" && c.Base != "" && len(c.Commits) > 0:
		return fmt.Sprintf("commit %.7s (%s since %.7s)", c.Head, commits, c.Base)
	case c.Head != "":
		return fmt.Sprintf("commit %.7s", c.Head)
	case len(c.Commits) > 0:
		last := c.Commits[len(c.Commits)-1]
		return fmt.Sprintf("the work tree at commit %.7s (%s since %.7s, and anything uncommitted)", last, commits, c.Base)
	}
	edits := "uncommitted edits"
	if c.Source == "staged" || c.Source == "unstaged" {
		edits = c.Source + " edits"
	}
	if c.Base == "" {
		return edits
	}
	return fmt.Sprintf("%s on commit %.7s", edits, c.Base)
}
