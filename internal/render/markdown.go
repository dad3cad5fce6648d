package render

import (
	"fmt"
	"strings"

	"github.com/lensgate/lensgate/report"
)

// Markdown returns a report as Markdown, the most pressing parts first.
func Markdown(r *report.Report) string {
	p := &page{}
	if rulesOnly(r) {
		p.line("> **%s**\n", markdown(noModel))
	}
	p.line("## lensgate: %s\n", markdown(headline(r)))
	if !r.DryRun {
		p.line("**Gate: %s**\n", markdown(string(r.Gate.Decision)))
		p.list(append(append([]string{}, r.Gate.Reasons...), r.Gate.Notes...))
	}
	for _, f := range r.Findings {
		p.line("### %s: %s\n", markdown(string(f.Severity)), markdown(f.Title))
		p.line("%s (%s)\n", markdown(place(f)), markdown(credit(f)))
		if f.Evidence != "" {
			p.line("%s", fenced(f.Evidence))
		}
		if f.Detail != "" {
			p.line("%s\n", markdown(f.Detail))
		}
		if f.Suggestion != "" {
			p.line("**Fix:** %s\n", markdown(f.Suggestion))
		}
		if len(f.AlsoTitled) > 0 {
			p.line("Also reported as: %s\n", markdown(strings.Join(f.AlsoTitled, "; ")))
		}
	}

	p.line("### What was read\n")
	p.list(facts(r))
	if len(r.Files) > 0 {
		p.line("| File | Lines | Status | Read by | Reason |\n|---|---|---|---|---|")
	}
	for _, f := range r.Files {
		p.line("| %s | +%d -%d | %s | %s | %s |", markdown(Inert(f.Path)), f.Added, f.Deleted, markdown(string(f.Status)), markdown(strings.Join(f.ReadBy, ", ")), markdown(f.Reason))
	}
	return p.String()
}

func facts(r *report.Report) []string {
	var all []string
	add := func(label, value string) {
		if value != "" {
			all = append(all, label+": "+value)
		}
	}
	add("Change", subject(r))
	add("Files", ledgerLine(r))
	add("Lenses", lensLine(r))
	for _, lens := range r.Lenses {
		add(fmt.Sprintf("Lens %s failed", lens.ID), lens.Error)
	}
	if r.Model != report.NoModel {
		add("Model", costLine(r))
	}
	add("Findings", tallyLine(r.Tally))
	for _, w := range r.Waivers {
		add("Waiver", waiverLine(w))
	}
	for _, warning := range r.Warnings {
		add("Warning", warning)
	}
	if !r.DryRun {
		add("Review", r.ID)
	}
	return all
}

func (p *page) list(items []string) {
	for _, item := range items {
		p.line("- %s", markdown(item))
	}
	p.line("")
}
