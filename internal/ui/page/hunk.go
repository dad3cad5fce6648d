package page

import (
	"html/template"
	"path"
	"strings"

	"github.com/alecthomas/chroma/v2"
	"github.com/alecthomas/chroma/v2/lexers"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/index/order"
	"github.com/lensgate/lensgate/lenses"
	"github.com/lensgate/lensgate/report"
)

// A Step is a step of the reading order, ready for its template.
type Step struct {
	order.Step
	Hunks []*Hunk
}

// A Hunk is a highlighted passage, with what has been said of it.
type Hunk struct {
	order.Passage
	Rows []Row
	// Above has the file's findings that are on no line of a hunk.
	Above []Finding

	// The rest is for the console.
	Live, Read bool
	Facts      string        // about the file
	Units      []string      // that wrote the file
	Lead       template.HTML // what is said of the file
}

// A Row is one line of a hunk.
type Row struct {
	Kind     string // add, del or same
	Old, New int    // 0 on the side that lacks it
	Code     template.HTML
	Findings []Finding
	// Anchors are the ids of links that lead to this row, and Class names the links that highlight it.
	Anchors []string
	Class   string

	Unit, UnitTitle string // that wrote it
	StartsRun       bool
	After           template.HTML
}

// Lay highlights steps, and puts each finding on its line, or else above the first hunk
// of its file among all the steps in view. It returns those whose file is in none.
func Lay(steps, inView []order.Step, findings []Finding) (laid []Step, rest []Finding) {
	first, shown := map[string]report.Placement{}, map[string][]order.Passage{}
	for _, step := range inView {
		for _, p := range step.Passages {
			if shown[p.File] == nil {
				first[p.File] = p.Placement
			}
			shown[p.File] = append(shown[p.File], p)
		}
	}
	on := map[report.Placement][]Finding{}
	for _, f := range findings {
		at, ok := first[f.File]
		for _, p := range shown[f.File] {
			if p.Holds(f.File, f.LineStart) {
				at = p.Placement
			}
		}
		if on[at] = append(on[at], f); !ok {
			rest = append(rest, f)
		}
	}

	byName := map[string]chroma.Lexer{}
	for _, step := range steps {
		s := Step{Step: step}
		for _, p := range step.Passages {
			name := path.Base(p.File)
			if extension := path.Ext(name); extension != "" {
				name = "a" + extension
			}
			if _, known := byName[name]; !known {
				byName[name] = lexers.Match(name)
			}
			h := &Hunk{Passage: p, Rows: rows(p.Hunk, byName[name])}
			for _, f := range on[p.Placement] {
				h.attach(f)
			}
			s.Hunks = append(s.Hunks, h)
		}
		laid = append(laid, s)
	}
	return laid, rest
}

func (h *Hunk) attach(f Finding) {
	line := min(max(f.LineEnd, f.LineStart), h.LineEnd)
	for i, row := range h.Rows {
		if h.Holds(f.File, f.LineStart) && (row.New == line && !h.Deleted || row.Old == line && h.Deleted) {
			h.Rows[i].Findings = append(h.Rows[i].Findings, f)
			return
		}
	}
	h.Above = append(h.Above, f)
}

func rows(h diff.Hunk, lexer chroma.Lexer) (all []Row) {
	const longestLine, largest = 1000, 64 << 10
	var text strings.Builder
	for line := range h.Lines() {
		row := Row{Kind: "same", Old: line.Old, New: line.New}
		switch line.Op {
		case '+':
			row.Kind, row.Old = "add", 0
		case '-':
			row.Kind, row.New = "del", 0
		}
		code := lenses.Visible(strings.TrimSuffix(line.Text, "\r"))
		if row.Code = template.HTML(template.HTMLEscapeString(code)); len(code) > longestLine {
			lexer = nil // its patterns can take very long on such a line
		}
		all = append(all, row)
		text.WriteString(code + "\n")
	}
	if lexer == nil || text.Len() > largest {
		return all
	}
	tokens, err := chroma.Tokenise(chroma.Coalesce(lexer), nil, text.String())
	if lines := chroma.SplitTokensIntoLines(tokens); err == nil && len(lines) == len(all) {
		for i, line := range lines {
			all[i].Code = paint(line)
		}
	}
	return all
}

func paint(tokens []chroma.Token) template.HTML {
	var b strings.Builder
	for _, t := range tokens {
		text, class := template.HTMLEscapeString(strings.TrimSuffix(t.Value, "\n")), ""
		switch {
		case t.Type.InCategory(chroma.Keyword):
			class = "k"
		case t.Type.InCategory(chroma.Comment):
			class = "c"
		case t.Type.InSubCategory(chroma.LiteralString):
			class = "s"
		case t.Type.InSubCategory(chroma.LiteralNumber):
			class = "n"
		case t.Type == chroma.NameFunction, t.Type == chroma.NameClass, t.Type == chroma.NameTag:
			class = "f"
		}
		if class != "" && text != "" {
			text = "<i class=" + class + ">" + text + "</i>"
		}
		b.WriteString(text)
	}
	return template.HTML(b.String())
}
