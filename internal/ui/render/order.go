package render

import (
	"fmt"
	"strings"

	"github.com/lensgate/lensgate/report"
)

// A Listing is what lensgate diff prints.
type Listing struct {
	Change report.Change `json:"change"`
	Region string        `json:"region,omitempty"` // to which it is scoped
	Files  []ListedFile  `json:"files"`
	// OtherBranches is "known", or "unknown" if a file may be changed on branches that are not named.
	OtherBranches string        `json:"other_branches"`
	Order         *report.Order `json:"order,omitempty"`
	Unread        *Unread       `json:"unread,omitempty"`
	Notes         []string      `json:"notes"`
}

// Unread says how many of a change's hunks were kept for being unread.
type Unread struct {
	ReadState string `json:"read_state"` // known or unknown
	Unread    int    `json:"unread"`
	Of        int    `json:"of"`
}

func (u Unread) String() string {
	if u.ReadState != "known" {
		return fmt.Sprintf("the read state of %s is unknown", Plural(u.Of, "hunk"))
	}
	return fmt.Sprintf("%d of %s unread", u.Unread, Plural(u.Of, "hunk"))
}

// A ListedFile is one changed file.
type ListedFile struct {
	Path    string   `json:"path"`
	OldPath string   `json:"old_path,omitempty"`
	Kind    string   `json:"kind"`
	Added   int      `json:"added"`
	Deleted int      `json:"deleted"`
	Skipped string   `json:"skipped,omitempty"`
	AlsoOn  []string `json:"also_on,omitempty"`
}

// Facts returns what a file's heading says after its name.
func (f ListedFile) Facts() string {
	facts := []string{fmt.Sprintf("+%d -%d", f.Added, f.Deleted)}
	if f.OldPath != "" {
		facts = append(facts, f.Kind+" from "+f.OldPath)
	} else if f.Kind != "modified" {
		facts = append(facts, f.Kind)
	}
	rule, _, _ := strings.Cut(f.Skipped, ":")
	if rule != "" {
		facts = append(facts, rule)
	}
	if len(f.AlsoOn) > 0 {
		const most = 3
		branches := "1 branch"
		if len(f.AlsoOn) > 1 {
			branches = fmt.Sprintf("%d branches", len(f.AlsoOn))
		}
		facts = append(facts, fmt.Sprintf("also on %s (%s)", branches, listFirst(f.AlsoOn, most)))
	}
	return strings.Join(facts, ", ")
}

// listFirst lists the first few names, and counts the rest.
func listFirst(names []string, most int) string {
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// Text returns the listing for a terminal. Generated files are only counted, unless showGenerated is set.
func (l *Listing) Text(showGenerated, colour bool) string {
	p := &textWriter{colour: colour}
	added, deleted := 0, 0
	for _, f := range l.Files {
		added, deleted = added+f.Added, deleted+f.Deleted
	}
	p.line("%s", p.paint(bold, fmt.Sprintf("%s changed, +%d -%d", Plural(len(l.Files), "file"), added, deleted)))
	for _, f := range l.Files {
		p.line("  %s  %s", Inert(f.Path), p.paint(dim, Inert(f.Facts())))
	}
	if l.Unread != nil {
		p.line("%s", l.Unread)
	}
	for _, note := range l.Notes {
		p.line("%s %s", p.paint(yellow, "note:"), Inert(note))
	}
	if l.Order == nil {
		return p.String()
	}
	for i, g := range l.Order.Groups {
		heading := fmt.Sprintf("Group %d of %d: %s (%s)", i+1, len(l.Order.Groups), Inert(g.Title), Plural(hunksIn(g), "hunk"))
		p.line("\n%s", p.paint(bold, heading))
		if g.Kind == report.Generated && !showGenerated {
			p.line("  %s folded; --generated opens them", Plural(len(g.Steps), "file"))
			continue
		}
		for _, step := range g.Steps {
			p.line("  Step %d", step.Number)
			for _, h := range step.Hunks {
				p.line("    %s  %s", p.paint(cyan, Inert(HunkPlace(h))), Inert(h.Reason))
			}
			for _, s := range step.Signatures {
				for _, line := range SignatureLines(s) {
					p.line("      %s", p.paint(dim, Inert(line)))
				}
			}
		}
	}
	p.line("\n%s", Inert(countLine(l.Order.Count)))
	return p.String()
}

// HunkPlace returns path:start-end.
func HunkPlace(h report.Placement) string {
	return fmt.Sprintf("%s:%d-%d", h.File, h.LineStart, h.LineEnd)
}

// SignatureLines words a changed declaration.
func SignatureLines(s report.Signature) []string {
	switch {
	case s.Now == "":
		return []string{"removed:   " + s.Was}
	case s.Was == "":
		return []string{"signature: " + s.Now}
	}
	return []string{"signature: " + s.Now, "was:       " + s.Was}
}

// countLine counts the hunks and those that are placed, so that a reader can see that none is missing.
func countLine(c report.OrderCount) string {
	line := fmt.Sprintf("%s, %d placed", Plural(c.Hunks, "hunk"), c.Placed)
	if len(c.NoHunk) > 0 {
		line += "; no hunk in " + strings.Join(c.NoHunk, ", ")
	}
	return line
}

func hunksIn(g report.Group) (n int) {
	for _, step := range g.Steps {
		n += len(step.Hunks)
	}
	return n
}

// orderMarkdown returns the start of the reading order, as Markdown.
func orderMarkdown(o *report.Order, limit int) string {
	const mostSteps = 15
	if o == nil || o.Count.Hunks < 2 {
		return ""
	}
	var steps []string
	left := o.Count.Placed
	for _, g := range o.Groups {
		for _, step := range g.Steps {
			if g.Kind != report.Linked || len(steps) == mostSteps {
				break
			}
			first := step.Hunks[0]
			place := MarkdownText(HunkPlace(first))
			if len(step.Hunks) > 1 {
				place += fmt.Sprintf(" and %d more", len(step.Hunks)-1)
			}
			steps = append(steps, fmt.Sprintf("%d. %s: %s\n", step.Number, place, MarkdownText(first.Reason)))
			left -= len(step.Hunks)
		}
	}
	if len(steps) == 0 {
		return ""
	}
	rest := ""
	if left > 0 {
		rest = fmt.Sprintf("\nThe stored report places %s more; `lensgate diff` prints them all.\n", Plural(left, "hunk"))
	}
	const heading = "### Reading order\n\n"
	return heading + joinWithin(steps, limit-len(heading)-len(rest)-1, "more steps") + rest + "\n"
}
