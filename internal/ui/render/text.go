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

// page builds terminal output.
type page struct {
	strings.Builder
	colour bool
}

func (p *page) paint(style, s string) string {
	if !p.colour {
		return s
	}
	return "\x1b[" + style + "m" + s + "\x1b[0m"
}

func (p *page) line(format string, args ...any) { fmt.Fprintf(&p.Builder, format+"\n", args...) }

// wrap writes a paragraph, its first line after lead and the others after indent.
func (p *page) wrap(lead, indent, text string) {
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

func (p *page) fact(label, value string) {
	if value != "" {
		p.line("%s %s", p.paint(dim, fmt.Sprintf("%-8s", label)), Inert(value))
	}
}

func text(r *report.Report, colour bool) string {
	p := &page{colour: colour}
	if rulesOnly(r) {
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

	p.fact("Change", subject(r))
	p.fact("Files", ledgerLine(r))
	for _, f := range r.Files {
		if r.DryRun || f.Status == report.FileSkipped || f.Status == report.FileFailed {
			// A failed lens gives its error once, below, and not for each file.
			why := f.Reason
			if f.Status == report.FileFailed {
				why = "not read by " + lensNames(r, f.FailedBy, "any lens")
			}
			why = strings.TrimSpace(why + "  " + policyOf(f))
			p.line("  %-8s %s  %s", f.Status, Inert(f.Path), p.paint(dim, strings.TrimSpace(fmt.Sprintf("+%d -%d  %s", f.Added, f.Deleted, prose(why)))))
		}
	}
	for i, b := range r.Plan.Batches {
		if r.DryRun {
			p.fact(fmt.Sprintf("Batch %d", i+1), fmt.Sprintf("%s from %s, %d tokens a call", Plural(len(b.Files), "file"), b.Files[0], b.Tokens))
		}
	}
	for _, line := range regionLines(r) {
		p.fact("Region", line)
	}
	for _, line := range policyLines(r) {
		if !r.DryRun { // a dry run has said it for each file
			p.fact("Policy", line)
		}
	}
	for _, taken := range r.Imports {
		p.fact("Linter", importLine(taken))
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

// gate never wraps, so that a command in a reason can be copied.
func (p *page) gate(g report.Gate) {
	style := green
	if g.Decision != report.Pass {
		style = red
	}
	p.line("Gate: %s", p.paint(style, Inert(string(g.Decision))))
	for _, reason := range g.Reasons {
		p.line("  - %s", prose(plainModes(reason)))
	}
	for _, note := range g.Notes {
		p.line("  %s %s", p.paint(yellow, "!"), prose(plainModes(note)))
	}
}

// plainModes gives a mode the name that the manual uses. A stored sentence has its first name.
func plainModes(sentence string) string {
	return strings.ReplaceAll(sentence, "mode low_high", "mode on_request")
}

// Remark returns what a finding says, as plain lines to be shown beside its code.
func Remark(r *report.Report, f report.Finding) string {
	text := prose(f.Detail) + "\n"
	if f.Suggestion != "" {
		text += FixLabel(f.Suggestion) + strings.Join(plainFix(f.Suggestion), "\n") + "\n"
	}
	return text + "[" + Inert(credit(r, f)) + "]"
}

// Gate returns a decision as text.
func Gate(g report.Gate, colour bool) string {
	p := &page{colour: colour}
	p.gate(g)
	return p.String()
}
