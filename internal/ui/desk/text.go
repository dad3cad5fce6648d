package desk

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/lensgate/lensgate/internal/forge"
	"github.com/lensgate/lensgate/internal/ui/render"
)

// Heading names a thread on one inert line.
func (t Thread) Heading() string {
	where := threadPlace(t.Thread)
	if t.Outdated {
		where += ", outdated"
	}
	if t.Resolved {
		where += ", resolved"
	}
	if t.New {
		where += ", new"
	}
	return render.Inert(fmt.Sprintf("thread %d on %s (%s)", t.ID, where, render.Plural(len(t.Remarks), "comment")))
}

// threadPlace returns a thread's file, and its line if it has one.
func threadPlace(t forge.Thread) string {
	if t.Line == 0 {
		return t.File
	}
	return fmt.Sprint(t.File, ":", t.Line)
}

// Text returns a thread as inert lines. One that is not shown on its hunk includes the forge's copy of the hunk.
func (t Thread) Text() string {
	var b strings.Builder
	b.WriteString(t.Heading() + "\n")
	if t.Place != "hunk" {
		indent(&b, "  ", t.Hunk)
	}
	for _, r := range t.Remarks {
		b.WriteString(render.Inert(cmp.Or(r.Author, "someone")) + " wrote:\n")
		indent(&b, "> ", r.Body)
	}
	return b.String()
}

func indent(b *strings.Builder, lead, text string) {
	for _, line := range render.CodeLines(text) {
		b.WriteString(lead + line + "\n")
	}
}

// String returns the detail as inert lines.
func (d *Detail) String() string {
	var b strings.Builder
	b.WriteString(d.Thread.Text())
	if d.Hunk != nil {
		b.WriteString("\n" + render.Inert(render.HunkPlace(*d.Hunk)) + "\n")
		indent(&b, "  ", d.Text)
	}
	b.WriteString("\n")
	for _, r := range d.Reaches {
		files, tests := render.Plural(len(r.Files), "file"), render.Plural(len(r.Tests), "test file")
		indent(&b, "", fmt.Sprintf("%s is used in %s %v, and in %s %v", r.Symbol, files, r.Files, tests, r.Tests))
	}
	for _, f := range d.Findings {
		b.WriteString(render.Inert(fmt.Sprintf("%s finding %s: %s", f.Severity, f.ID, f.Title)) + "\n")
	}
	for _, what := range d.Unmeasured {
		b.WriteString("Not measured: " + render.Inert(what) + "\n")
	}
	return b.String()
}
