package learn

import (
	"fmt"
	"strings"
	"time"

	"github.com/lensgate/lensgate/internal/ui/render"
)

// NothingToPropose starts the text of a result that has no patch.
const NothingToPropose = "No rule to propose."

// maxListed is how many of a rule's decisions a person is shown. JSON has them all.
const maxListed = 10

// String returns the proposals and then their patch. git apply ignores the text before a patch.
// No line of that text starts with other people's words, so none can be mistaken for a part of the patch.
func (r *Result) String() string {
	var b strings.Builder
	line := func(format string, args ...any) { b.WriteString(render.Inert(fmt.Sprintf(format, args...)) + "\n") }
	if len(r.Proposals) == 0 {
		line(NothingToPropose+" One takes %d like waivers, disputes or answers that no house rule covers.", r.minDecisions)
	} else {
		line("%s for %s. Nothing has been changed.", render.Plural(len(r.Proposals), "proposed house rule"), r.File)
		line("Save this as a file, try it with lensgate backtest --against FILE, and git apply it at the top of the repository.")
	}
	for i, p := range r.Proposals {
		line("")
		line("%d. %s", i+1, p.Rule)
		for _, caution := range p.Cautions {
			line("   Take care: %s.", caution)
		}
		earlier := max(len(p.Decisions)-maxListed, 0)
		if earlier > 0 {
			line("   * %s, which --format json lists", render.Plural(earlier, "earlier decision"))
		}
		for _, d := range p.Decisions[earlier:] {
			line("   * %s", d.describe())
			line("     on %s: %s", quoted(d.Subject), quoted(d.Reason))
		}
	}
	notes := r.allNotes()
	if len(notes) > 0 {
		line("")
	}
	for _, note := range notes {
		line("note: %s", note)
	}
	if r.Patch != "" {
		b.WriteString("\n" + r.Patch)
	}
	return b.String()
}

func (d Decision) describe() string {
	text := fmt.Sprintf("%s %s by %s in %s", d.At.UTC().Format(time.DateOnly), d.Kind, plainLine(d.By), plainLine(d.Change))
	if d.Kind == Answer {
		return text
	}
	text += fmt.Sprintf(", of %s %s finding %s", d.Severity, plainLine(d.Lens), d.Finding)
	if d.File != "" {
		text += " in " + plainLine(d.File)
	}
	if d.Kind == Dispute {
		text += " (now " + string(d.Outcome) + ")"
	}
	return text
}

func (r *Result) allNotes() (notes []string) {
	for _, c := range r.Covered {
		notes = append(notes, fmt.Sprintf("no rule for %s on %s, since %s has one that speaks of it: %s",
			render.Plural(len(c.Decisions), "decision"), quoted(c.Decisions[0].Subject), c.From, plainLine(c.Rule)))
	}
	leftOut := func(count int, why string) {
		if count > 0 {
			notes = append(notes, fmt.Sprintf("left out %s %s", render.Plural(count, "decision"), why))
		}
	}
	leftOut(r.LeftOut.Rare, fmt.Sprintf("that came up fewer than %d times (--min)", r.minDecisions))
	leftOut(r.LeftOut.Fixed, "on findings that were then fixed")
	leftOut(r.LeftOut.Temporary, "to waive a finding only for a time")
	leftOut(r.LeftOut.NoLens, "on what a built-in rule or a linter found, since those read no house rules")
	leftOut(r.LeftOut.Unknown, "on findings that no report lists")
	for _, u := range r.Unreadable {
		notes = append(notes, fmt.Sprintf("%s could not be read, so decisions may be missing: %s", u.Record, u.Why))
	}
	return append(notes, r.Notes...)
}
