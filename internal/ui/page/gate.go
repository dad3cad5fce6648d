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
	// Unknown is set if there is no decision to give. Of then says why.
	Unknown bool
	// Empty is set if that content has no changed file.
	Empty bool
	// Selection is set if that content is not the whole of a branch's work, so that its pass is not the branch's.
	Selection bool
	Coverage  Coverage
	// Findings are those to which a reason can link.
	Findings []Finding
	// FailureShown is the id of a review whose failure the page explains, so that no reason need repeat it.
	FailureShown string
	// Live is set in the console, where a question has a form and a region has a page.
	Live bool
}

// Coverage is how much of some content a model has read.
type Coverage int

// The degrees of coverage.
const (
	NotRead Coverage = iota
	PartlyRead
	WhollyRead
)

// CoverageOf returns how much of their content a model read in some reviews. whole says that they left nothing unread.
func CoverageOf(reviews []*report.Report, whole bool) Coverage {
	for _, r := range reviews {
		read := slices.ContainsFunc(r.Files, func(f report.File) bool { return len(f.ReadBy) > 0 })
		if !read || r.Model == report.NoModel {
			continue
		}
		if whole {
			return WhollyRead
		}
		return PartlyRead
	}
	return NotRead
}

// A Verdict is the gate's decision in words, with the class that colours them.
type Verdict struct{ Heading, Chip, Tone string }

// Verdict words the decision. It is green only for the present pass of a branch's work that a model has read whole.
func (g Gate) Verdict() Verdict {
	passes, holds := "The gate passes", "The gate holds"
	if g.Past {
		passes, holds = "The gate passed", "The gate held"
	} else if g.Selection {
		passes = "What is shown passes"
	}
	switch {
	case g.Unknown:
		return Verdict{"The gate is not known", "Gate unknown", "warn"}
	case g.Decision != report.Pass:
		return Verdict{holds, "Gate holds", "bad"}
	case g.Empty:
		return Verdict{"There is nothing to decide", "No changes", "quiet"}
	case g.releasedBy(report.ByOverride):
		return Verdict{passes + ", but only by a person's override", "Overridden", "warn"}
	case g.releasedBy(report.ByNever):
		return Verdict{passes + ", but only because config says never to hold", "Gate is off", "warn"}
	case g.Coverage == NotRead:
		return Verdict{passes + ", but no model read this change", "No model read it", "warn"}
	case g.Coverage == PartlyRead:
		return Verdict{passes + ", but a model read only part of this change", "Partly read", "warn"}
	case g.Past || g.Selection:
		return Verdict{passes, "This part passes", "quiet"}
	}
	return Verdict{passes, "Gate passes", "good"}
}

func (g Gate) releasedBy(release report.Release) bool {
	return slices.ContainsFunc(g.Released, func(cause report.Cause) bool { return cause.ReleasedBy == release })
}

// ModelRead reports whether a model has read any of the content.
func (g Gate) ModelRead() bool { return g.Coverage != NotRead }

// A Reason is one of the gate's sentences, divided into a link, plain text and a command. Any part may be empty.
type Reason struct {
	Linked, Link string // the words that are a link, and its address
	Text         string
	Command      string // what the reader can run next
}

// Lines returns the reasons, each linked to what it is about.
func (g Gate) Lines() (lines []Reason) {
	for i, text := range g.Reasons {
		text = plainWords.Replace(text)
		line := Reason{Text: text}
		at := max(strings.LastIndex(text, ": lensgate "), strings.LastIndex(text, ": /lensgate "))
		if at >= 0 {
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

// linkUpTo makes a link of the start of the text, up to and including some words.
func (r Reason) linkUpTo(words, address string) Reason {
	if before, after, found := strings.Cut(r.Text, words); found {
		r.Linked, r.Link, r.Text = before+words, address, after
	}
	return r
}

// plainWords replaces the stored names of verdicts and modes with the manual's words.
var plainWords = strings.NewReplacer(
	"ended "+string(report.NeedsWork), "found work to do",
	"ended "+string(report.NeedsHuman), "asked for a decision",
	"mode low_high", "mode on_request",
)

// NoteLines returns the gate's notes, each linked to any finding that it is about.
func (g Gate) NoteLines() (lines []Reason) {
	for _, note := range g.Notes {
		lines = append(lines, g.linkFinding(Reason{Text: plainWords.Replace(note)}))
	}
	return lines
}
