package render

import (
	"fmt"
	"strings"

	"github.com/lensgate/lensgate/report"
)

const (
	width                    = 100
	bold, dim                = "1", "2"
	red, green, yellow, cyan = "1;31", "1;32", "1;33", "36"
)

// A textWriter builds text line by line, with colour if it is for a terminal.
type textWriter struct {
	strings.Builder
	colour bool
}

func (p *textWriter) paint(style, s string) string {
	if !p.colour {
		return s
	}
	return "\x1b[" + style + "m" + s + "\x1b[0m"
}

func (p *textWriter) line(format string, args ...any) { fmt.Fprintf(&p.Builder, format+"\n", args...) }

// wrap writes a paragraph, its first line after lead and the others after indent.
func (p *textWriter) wrap(lead, indent, text string) {
	line := ""
	for word := range strings.FieldsSeq(text) {
		if line != "" && len(indent)+len(line)+len(word) > width {
			p.line("%s%s", lead, prose(line))
			lead, line = indent, ""
		}
		line += " " + word
	}
	if line != "" {
		p.line("%s%s", lead, prose(line))
	}
}

func (p *textWriter) fact(label, value string) {
	if value != "" {
		p.line("%s %s", p.paint(dim, fmt.Sprintf("%-8s", label)), Inert(value))
	}
}

func reportText(r *report.Report, colour bool) string {
	p := &textWriter{colour: colour}
	if isRulesOnly(r) {
		p.line("%s", p.paint(yellow, noModel))
	}
	p.line("%s\n", p.paint(bold, Headline(r)))
	for _, s := range sections(r, r.Findings) {
		if s.heading != "" {
			p.line("%s\n", p.paint(bold, "== "+prose(s.heading)))
		}
		for _, f := range s.findings {
			p.finding(r, f)
		}
	}

	p.fact("Change", changeLine(r))
	p.ledger(r)
	if r.DryRun {
		for i, b := range r.Plan.Batches {
			size := fmt.Sprintf("%s from %s, %d tokens a call", Plural(len(b.Files), "file"), b.Files[0], b.Tokens)
			p.fact(fmt.Sprintf("Batch %d", i+1), size)
		}
	}
	for _, line := range regionLines(r) {
		p.fact("Region", line)
	}
	if !r.DryRun { // A dry run has given the policy beside each file.
		for _, line := range policyLines(r) {
			p.fact("Policy", line)
		}
	}
	for _, imported := range r.Imports {
		p.fact("Linter", importLine(imported))
	}
	p.fact("Lenses", lensLine(r))
	for _, lens := range r.Lenses {
		if lens.Status == report.LensFailed {
			p.line("  %s: %s", Inert(lens.ID), prose(lens.Error))
		}
	}
	p.fact("Lookups", lookupsLine(r))
	if r.Model != report.NoModel {
		p.fact("Model", costLine(r))
	}
	p.fact("Findings", tallyLine(r.Tally))
	p.fact("Since", sinceLine(r))
	for _, w := range r.Waivers {
		p.fact("Waiver", waiverLine(w))
	}
	for _, warning := range r.Warnings {
		p.fact("Warning", warning)
	}
	if !r.DryRun {
		p.fact("Review", r.ID)
		p.line("")
		p.gate(gateAfterFindings(r))
	}
	return p.String()
}

// ledger counts the files, and lists those that were not read. A dry run lists them all.
func (p *textWriter) ledger(r *report.Report) {
	p.fact("Files", ledgerLine(r))
	for _, f := range r.Files {
		isUnread := f.Status == report.FileSkipped || f.Status == report.FileFailed
		if !isUnread && !r.DryRun {
			continue
		}
		why := f.Reason
		if f.Status == report.FileFailed { // A failed lens gives its error once, further down, and not for each file.
			why = "not read by " + lensNames(r, f.FailedBy, "any lens")
		}
		why = strings.TrimSpace(why + "  " + policyOf(f))
		details := strings.TrimSpace(fmt.Sprintf("+%d -%d  %s", f.Added, f.Deleted, prose(why)))
		p.line("  %-8s %s  %s", f.Status, Inert(f.Path), p.paint(dim, details))
	}
}

// gate never wraps, so that a command in a reason can be copied.
func (p *textWriter) gate(g report.Gate) {
	style := green
	if g.Decision != report.Pass {
		style = red
	}
	p.line("Gate: %s", p.paint(style, Inert(string(g.Decision))))
	for _, reason := range g.Reasons {
		p.line("  - %s", prose(renameModes(reason)))
	}
	for _, note := range g.Notes {
		p.line("  %s %s", p.paint(yellow, "!"), prose(renameModes(note)))
	}
}

// renameModes gives a mode the name that the manual uses. The gate's sentences have the name that is stored.
func renameModes(sentence string) string {
	return strings.ReplaceAll(sentence, "mode low_high", "mode on_request")
}

// Remark returns what a finding says, as plain lines to be shown beside its code.
func Remark(r *report.Report, f report.Finding) string {
	text := prose(f.Detail) + "\n"
	if f.Suggestion != "" {
		text += FixLabel(f.Suggestion) + strings.Join(plainFix(f.Suggestion), "\n") + "\n"
	}
	return text + "[" + Inert(labelsInReport(r, f)) + "]"
}

// Gate returns a decision as text.
func Gate(g report.Gate, colour bool) string {
	p := &textWriter{colour: colour}
	p.gate(g)
	return p.String()
}
