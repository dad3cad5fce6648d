package page

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/report"
)

// A Gate is the gate's decision, with what a page needs to word it. The template "gate" shows it.
type Gate struct {
	report.Gate
	// Of says which content the decision is on, and when it was made.
	Of string
	// Past is set if the decision may no longer be the present one.
	Past bool
	// ModelRead is set if a model has finished a review of that content.
	ModelRead bool
	// Findings are those to which a reason can link.
	Findings []Finding
	// FailureShown is the id of a review whose failure the page explains, so that no reason need repeat it.
	FailureShown string
	// Live is set in the console, where a question has a form and a region has a page.
	Live bool
}

// Heading words the decision. A pass that no model had a part in says so.
func (g Gate) Heading() Label {
	passes, holds := "The gate passes", "The gate holds"
	if g.Past {
		passes, holds = "The gate passed", "The gate held"
	}
	switch {
	case g.Decision != report.Pass:
		return Label{holds, "bad"}
	case !g.ModelRead:
		return Label{passes + ", but no model read this change", "warn"}
	}
	return Label{passes, "good"}
}

// A Reason is one of the gate's sentences, in the order of its parts. Any may be empty.
type Reason struct {
	Linked, Link string // the words that are a link, and its address
	Text         string
	Command      string // the way out
}

// Lines returns the reasons, each linked to what it is about.
func (g Gate) Lines() (lines []Reason) {
	for i, text := range g.Reasons {
		line := Reason{Text: text}
		if at := max(strings.LastIndex(text, ": lensgate "), strings.LastIndex(text, ": /lensgate ")); at >= 0 {
			line.Text, line.Command = text[:at+2], text[at+2:]
		}
		if i < len(g.Causes) {
			line = g.link(line, g.Causes[i])
		}
		if !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}

func (g Gate) link(line Reason, cause report.Cause) Reason {
	switch {
	case cause.Kind == report.CauseBlocker:
		line = g.linkFinding(line)
	case cause.Kind == report.CauseFailed && cause.Review == g.FailureShown:
		line.Linked, line.Link, line.Text = "the review did not finish", "#failure", ". Review again."
		if line.Command != "" {
			line.Text = ". Review again, or: "
		}
	case cause.Kind == report.CauseQuestion && g.Live:
		line = Reason{Linked: "a question waits for a person's answer", Link: "#questions"}
	case cause.Region != "" && g.Live:
		line = line.linkUpTo("region "+cause.Region, "changes?region="+url.QueryEscape(cause.Region))
	}
	return line
}

// linkFinding links a sentence that starts by naming a finding, as far as the end of its title.
func (g Gate) linkFinding(line Reason) Reason {
	for _, f := range g.Findings {
		if strings.HasPrefix(line.Text, fmt.Sprintf("%s finding %s", f.Severity, f.ID)) {
			return line.linkUpTo(strings.Join(strings.Fields(f.Title), " "), f.Address())
		}
	}
	return line
}

func (r Reason) linkUpTo(words, address string) Reason {
	if before, after, found := strings.Cut(r.Text, words); found {
		r.Linked, r.Link, r.Text = before+words, address, after
	}
	return r
}

// NoteLines returns the gate's notes, with any verdict that they name in plain words.
func (g Gate) NoteLines() (lines []Reason) {
	plain := strings.NewReplacer(
		"ended "+string(report.NeedsWork), "found work to do",
		"ended "+string(report.NeedsHuman), "asked for a decision",
	)
	for _, note := range g.Notes {
		lines = append(lines, g.linkFinding(Reason{Text: plain.Replace(note)}))
	}
	return lines
}
