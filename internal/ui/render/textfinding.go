package render

import (
	"slices"
	"strings"

	"github.com/lensgate/lensgate/report"
)

func (p *textWriter) finding(r *report.Report, f report.Finding) {
	style := yellow
	if f.Holds() {
		style = red
	}
	p.line("%s %s", p.paint(style, strings.ToUpper(Inert(string(f.Severity)))), p.paint(bold, prose(f.Title)))
	p.line("  %s  %s", p.paint(cyan, Inert(Place(f))), p.paint(dim, "["+Inert(labelsInReport(r, f))+"]"))
	hasEdit := Edit(f) != ""
	if !hasEdit || !strings.Contains(prose(f.Replaces), prose(f.Evidence)) { // Otherwise the edit shows the code.
		p.code(f.Evidence)
	}
	p.wrap("  ", "  ", f.Detail)
	p.fix(f.Suggestion)
	if hasEdit {
		p.edit(f)
	}
	p.wrap("  Second check: ", "  ", CheckLine(f))
	p.wrap("  Also reported as: ", "  ", strings.Join(f.AlsoTitled, "; "))
	if hasEdit {
		p.line("  %s lensgate apply %s", p.paint(bold, "Apply:"), Inert(f.ID))
	}
	_, nextStep := blockerReason(r.Gate, f)
	if nextStep != "" {
		p.line("  %s %s", p.paint(bold, "Next:"), nextStep) // Not wrapped, so that its command can be copied.
	}
	p.line("")
}

func (p *textWriter) code(text string) {
	for _, line := range CodeLines(text) {
		p.line("  %s %s", p.paint(dim, "|"), line)
	}
}

func (p *textWriter) edit(f report.Finding) {
	for _, line := range EditLines(f.Replaces, f.Replacement) {
		switch line[0] {
		case '-':
			line = p.paint(red, line)
		case '+':
			line = p.paint(green, line)
		}
		p.line("  %s %s", p.paint(dim, "|"), line)
	}
}

func (p *textWriter) fix(fix string) {
	for i, part := range FixParts(fix) {
		switch {
		case i == 0 && part.Code:
			p.line("  Fix:")
			p.code(part.Text)
		case i == 0:
			p.wrap("  Fix: ", "  ", part.Text)
		case part.Code:
			p.code(part.Text)
		default:
			p.wrap("  ", "  ", part.Text)
		}
	}
}

// blockerReason finds the reason for which a finding holds the gate. It returns its position,
// and what it says after naming the finding: why that is still open, and what to do. With
// no such reason, or one that is worded otherwise, nextStep is "".
func blockerReason(g report.Gate, f report.Finding) (position int, nextStep string) {
	opening := string(f.Severity) + " finding " + f.ID
	position = slices.IndexFunc(g.Reasons, func(reason string) bool { return strings.HasPrefix(reason, opening) })
	if position < 0 || f.ID == "" {
		return -1, ""
	}
	_, nextStep, _ = strings.Cut(prose(g.Reasons[position]), ": "+prose(f.Title))
	nextStep = strings.TrimLeft(nextStep, ". ")
	nextStep = strings.TrimPrefix(nextStep, "Also reported as: "+prose(strings.Join(f.AlsoTitled, "; ")))
	return position, strings.TrimLeft(nextStep, ". ")
}

// gateAfterFindings returns a report's gate with one reason in place of those that were printed with their findings.
func gateAfterFindings(r *report.Report) report.Gate {
	var ids []string
	printed := map[int]bool{}
	for _, f := range r.Findings {
		position, nextStep := blockerReason(r.Gate, f)
		if nextStep != "" {
			ids = append(ids, f.ID)
			printed[position] = true
		}
	}
	g := r.Gate
	g.Reasons = nil
	if len(ids) > 0 {
		g.Reasons = []string{Plural(len(ids), "blocking finding") + ", shown above: " + strings.Join(ids, ", ")}
	}
	for i, reason := range r.Gate.Reasons {
		if !printed[i] {
			g.Reasons = append(g.Reasons, reason)
		}
	}
	return g
}
