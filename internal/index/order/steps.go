package order

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/report"
)

// Span returns the lines of a hunk in the new file, or in the old one if it was deleted.
func Span(h diff.Hunk, deleted bool) (first, last int) {
	first = h.NewStart
	otherSide := "-" // starts a line that the file lacks
	if deleted {
		first = h.OldStart
		otherSide = "+"
	}
	lines := strings.Count(h.Body, "\n") - strings.Count(h.Body, "\n"+otherSide)
	if strings.HasPrefix(h.Body, otherSide) {
		lines--
	}
	return first, first + max(lines-1, 0)
}

// A Step is a step of an order, with the text to read.
type Step struct {
	Number     int
	Group      string
	Kind       report.GroupKind
	Passages   []Passage
	Signatures []report.Signature
}

// A Passage is a placed hunk. Its Body is empty if the text is not at hand.
type Passage struct {
	report.Placement
	diff.Hunk
	Deleted bool
	// ID is that of the hunk's content, context included, wherever in its file it is.
	// Hunks of one file that read the same are told apart by their order.
	ID string
	// Bare is set if it stands for a change to the file that no hunk shows. Reason says what that is.
	Bare bool
}

// Holds reports whether the passage shows a line of a file.
func (p Passage) Holds(file string, line int) bool {
	return p.File == file && p.Body != "" && p.LineStart <= line && line <= p.LineEnd
}

// Steps joins an order with the hunks of its files. With no order, it goes file by file.
func Steps(o *report.Order, files []report.File, hunks map[string][]diff.Hunk) (steps []Step) {
	byPath := map[string]report.File{}
	for _, f := range files {
		byPath[f.Path] = f
	}
	if o == nil {
		o = inFileOrder(files, hunks)
	}
	for _, g := range o.Groups {
		for _, s := range g.Steps {
			step := Step{Number: s.Number, Group: g.Title, Kind: g.Kind, Signatures: s.Signatures}
			for _, at := range s.Hunks {
				file := byPath[at.File]
				p := Passage{Placement: at, Deleted: file.Kind == string(diff.Deleted)}
				content := fmt.Sprint(file.Digest, at.Index)
				if text := hunks[at.File]; at.Index < len(text) {
					p.Hunk = text[at.Index]
					content = identity(text, at.Index)
				}
				p.ID = passageID(at.File, content)
				step.Passages = append(step.Passages, p)
			}
			steps = append(steps, step)
		}
	}
	return steps
}

// inFileOrder returns an order with one step for each file that has text.
func inFileOrder(files []report.File, hunks map[string][]diff.Hunk) *report.Order {
	group := report.Group{Kind: report.Unranked, Title: "in file order"}
	for _, f := range files {
		step := report.Step{Number: len(group.Steps) + 1}
		for i, h := range hunks[f.Path] {
			first, last := Span(h, f.Kind == string(diff.Deleted))
			step.Hunks = append(step.Hunks, report.Placement{File: f.Path, LineStart: first, LineEnd: last, Index: i})
		}
		if step.Hunks != nil && !strings.HasPrefix(f.Reason, "binary") {
			group.Steps = append(group.Steps, step)
		}
	}
	return &report.Order{Groups: []report.Group{group}}
}

// identity returns what tells a hunk from the others of its file.
func identity(hunks []diff.Hunk, index int) string {
	duplicates := 0
	for _, earlier := range hunks[:index] {
		if earlier.Body == hunks[index].Body {
			duplicates++
		}
	}
	if duplicates == 0 {
		return hunks[index].Body
	}
	return fmt.Sprint(hunks[index].Body, "\x00", duplicates)
}

func passageID(file, content string) string {
	return fmt.Sprintf("%.12x", sha256.Sum256([]byte(file+"\x00"+content)))
}

// Keep returns the steps with only the passages that are wanted, and none left empty.
func Keep(steps []Step, wanted func(Passage) bool) (kept []Step) {
	for _, step := range steps {
		all := step.Passages
		step.Passages = nil
		for _, p := range all {
			if wanted(p) {
				step.Passages = append(step.Passages, p)
			}
		}
		if step.Passages != nil {
			kept = append(kept, step)
		}
	}
	return kept
}

// Count returns how many passages the steps have.
func Count(steps []Step) (n int) {
	for _, step := range steps {
		n += len(step.Passages)
	}
	return n
}

// Narrowed returns the order that some of its steps make. They keep their numbers.
func Narrowed(o *report.Order, steps []Step) *report.Order {
	if o == nil {
		return nil
	}
	kept := map[int]Step{}
	for _, step := range steps {
		kept[step.Number] = step
	}
	hunks := Count(Keep(steps, func(p Passage) bool { return !p.Bare }))
	n := &report.Order{Groups: []report.Group{}, Count: report.OrderCount{Hunks: hunks, Placed: hunks, NoHunk: o.Count.NoHunk}}
	for _, g := range o.Groups {
		all := g.Steps
		g.Steps = nil
		for _, s := range all {
			s.Hunks = nil
			for _, p := range kept[s.Number].Passages {
				s.Hunks = append(s.Hunks, p.Placement)
			}
			if s.Hunks != nil {
				g.Steps = append(g.Steps, s)
			}
		}
		if g.Steps != nil {
			n.Groups = append(n.Groups, g)
		}
	}
	return n
}
