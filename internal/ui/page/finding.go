package page

import (
	"cmp"
	"html/template"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/internal/ui/render"
	"github.com/lensgate/lensgate/report"
)

// A Finding is a finding as every page shows it, through the template "finding".
type Finding struct {
	report.Finding
	// Waiver is the one that releases it, or nil.
	Waiver *report.Waiver
	// Link is the address of its lines, or "" if no page shows them.
	Link string

	// Live is set in the console, on a finding that is open now and so can be acted on.
	Live bool
	// CanApply is set if its edit can be made in the work tree.
	CanApply bool
}

// Findings prepares findings for a page: blockers first, and last those that a waiver or
// a refutation has released. Their Waived fields must be up to date with the waivers.
func Findings(findings []report.Finding, waivers []report.Waiver) []Finding {
	shown := make([]Finding, len(findings))
	for i, f := range findings {
		shown[i].Finding = f
		for _, w := range waivers {
			if f.Waived && w.Finding == f.ID {
				shown[i].Waiver = &w
			}
		}
	}
	slices.SortStableFunc(shown, func(a, b Finding) int { return slices.Compare(a.rank(), b.rank()) })
	return shown
}

// rank is the key by which [Findings] sorts.
func (f Finding) rank() []int {
	severity := slices.Index(report.Severities(), f.Severity)
	switch {
	case f.Holds():
		return []int{0, severity}
	case f.Released():
		return []int{2, severity}
	}
	return []int{1, severity}
}

// Address returns the link to the finding's lines, or else to the finding itself on the same page.
func (f Finding) Address() string { return cmp.Or(f.Link, "#finding-"+f.ID) }

// Released reports whether the finding is waived or refuted.
func (f Finding) Released() bool { return f.Waived || f.Refuted() }

// Tone is the class that colours the finding.
func (f Finding) Tone() string { return tone(f.Finding) }

func tone(f report.Finding) string {
	switch {
	case f.Holds():
		return "bad"
	case f.Waived || f.Refuted() || f.Severity == report.Low || f.Severity == report.Nit:
		return "quiet"
	}
	return "warn"
}

// Place says where the finding is.
func (f Finding) Place() string { return render.Place(f.Finding) }

// Labels gives the finding's id, its lenses, and any doubt about it.
func (f Finding) Labels() string {
	plain := f.Finding
	plain.Waived, plain.Check = false, nil // The page shows these two as chips, so the labels leave them out.
	return render.Labels(plain)
}

// CheckLine says what the second check found, or is "".
func (f Finding) CheckLine() string { return render.CheckLine(f.Finding) }

// An EditLine is one line of the edit that a finding suggests.
type EditLine struct {
	Kind string // add, del or same
	Text string
}

// Edit returns the finding's replacement as a small diff. It is nil if there is none.
func (f Finding) Edit() (lines []EditLine) {
	if f.Replacement == "" || f.Refuted() {
		return nil
	}
	kinds := map[string]string{"+ ": "add", "- ": "del", "  ": "same"}
	for _, line := range render.EditLines(f.Replaces, f.Replacement) {
		lines = append(lines, EditLine{Kind: kinds[line[:2]], Text: line[2:]})
	}
	return lines
}

// proseHTML escapes a model's prose, and sets what it put between backticks as code.
// It is not read as Markdown, which would eat the stars and underscores of unmarked code.
func proseHTML(text string) template.HTML {
	pieces := strings.Split(template.HTMLEscapeString(inertCode(text)), "`")
	hasUnpairedTick := len(pieces)%2 == 0
	hasAdjacentTicks := slices.Contains(pieces[1:max(len(pieces)-1, 1)], "")
	if hasUnpairedTick || hasAdjacentTicks {
		return template.HTML(strings.Join(pieces, "`"))
	}
	for i := 1; i < len(pieces); i += 2 {
		pieces[i] = "<code>" + pieces[i] + "</code>"
	}
	return template.HTML(strings.Join(pieces, ""))
}
