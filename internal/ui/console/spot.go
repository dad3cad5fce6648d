package console

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/forge"
	"github.com/lensgate/lensgate/internal/index/order"
	"github.com/lensgate/lensgate/internal/ui/desk"
	"github.com/lensgate/lensgate/internal/ui/page"
)

// A spot is where a link leads. The page's script scrolls there, and highlights the lines.
type spot struct {
	// Scope is the query of a scope that shows it, and Step the index there of the step to load.
	Scope string `json:"scope"`
	Step  int    `json:"step"`
	// Hunk is the one that has its lines, or else the nearest of its file.
	Hunk string `json:"hunk"`
	// Element is the id of the finding, thread, draft or list that was asked for.
	Element string `json:"element"`

	File string `json:"file"`
	Old  bool   `json:"old"`
	Line int    `json:"line"`
	End  int    `json:"end"`
	// Outside is set if no hunk shows all its lines, so that they need an excerpt.
	Outside bool `json:"outside"`
	// Note says why what was asked for is not there.
	Note string `json:"note"`
}

func (s *spot) String() string {
	data, _ := json.Marshal(s)
	return string(data)
}

// wantedSpot reads what a request points at. It returns nil if that is nothing.
func (c *Console) wantedSpot(r request, f pageState) *spot {
	s := &spot{
		Hunk: r.FormValue("hunk"), File: r.FormValue("file"), Old: r.FormValue("side") == "old",
		Line: max(int(formInt(r, "line")), 0), End: int(formInt(r, "end")),
	}
	switch {
	case r.FormValue("finding") != "":
		s.atFinding(f.Findings, r.FormValue("finding"))
	case r.FormValue("thread") != "":
		s.atThread(c.desk.PlaceThreads(r.Context(), f.Forge, r.Steps), formInt(r, "thread"), r.Steps)
	case r.FormValue("draft") != "":
		s.atDraft(r, f.Drafts, r.FormValue("draft"))
	case r.FormValue("comments") != "":
		s.Element = "general"
	case s.File == "" && s.Hunk == "":
		return nil
	}
	changed := r.File(s.File)
	if changed != nil && changed.Kind == diff.Deleted {
		s.Old = true
	}
	s.End = max(s.End, s.Line)
	namesOnlyAFile := s.Line == 0 && s.Element == "" && s.Hunk == ""
	if namesOnlyAFile && changed == nil && s.Note == "" {
		s.Note = fmt.Sprintf("%s is not a file of this change.", s.File)
	}
	return s
}

func (s *spot) atFinding(findings []page.Finding, id string) {
	i := slices.IndexFunc(findings, func(f page.Finding) bool { return f.ID == id })
	if i < 0 {
		s.Note = fmt.Sprintf("The finding %.40s is not open on this version of the change. "+
			"The Reviews tab has the earlier ones.", id)
		return
	}
	f := findings[i]
	s.Element = "finding-" + f.ID
	s.File, s.Line, s.End = f.File, f.LineStart, f.LineEnd
}

func (s *spot) atDraft(r request, drafts []desk.Draft, id string) {
	i := slices.IndexFunc(drafts, func(d desk.Draft) bool { return d.ID == id })
	if i < 0 {
		s.Note = "That draft has been sent, edited or discarded."
		return
	}
	span, _ := r.Locate(drafts[i]) // One whose lines are gone is above its file.
	s.Element = "draft-" + id
	s.File, s.Old = drafts[i].File, drafts[i].Old
	s.Line, s.End = span.First, span.Last
}

func (s *spot) atThread(threads []desk.Thread, id int64, steps []order.Step) {
	i := slices.IndexFunc(threads, func(t desk.Thread) bool {
		return slices.ContainsFunc(t.Remarks, func(r forge.Remark) bool { return r.ID == id })
	})
	if i < 0 {
		s.Note = fmt.Sprintf("The forge has no thread %d on this change.", id)
		return
	}
	t := threads[i]
	s.Element = fmt.Sprint("thread-", t.ID)
	s.File, s.Hunk, s.Old = t.File, t.Passage, t.Old
	for _, step := range order.Keep(steps, func(p order.Passage) bool { return p.ID == t.Passage }) {
		line := slices.Collect(step.Passages[0].Lines())[t.At]
		s.Line = desk.NumberOn(line, t.Old)
	}
}

// findHunk finds the spot's hunk in a scope. near is a line to be close to, if the spot has none.
func (s *spot) findHunk(in scope, near int) {
	s.Scope = string(in.Query)
	s.Outside = s.Line > 0
	wanted, line := s.Hunk, cmp.Or(s.Line, near)
	s.Hunk = ""
	nearest, first := math.MaxInt, spot{}
	for i, p := range in.passages {
		if p.ID != wanted && p.File != s.File {
			continue
		}
		if first.Hunk == "" {
			first.Step, first.Hunk = i, p.ID
		}
		shown := linesOf(p.Hunk, s.Old)
		distance := max(shown.First-line, line-shown.Last, 0)
		if p.ID == wanted {
			distance = -1
		}
		isCandidate := p.ID == wanted || (line > 0 && !p.Bare)
		if isCandidate && distance < nearest {
			nearest = distance
			s.Step, s.Hunk = i, p.ID
			s.Outside = s.Line > 0 && (s.Line < shown.First || s.End > shown.Last)
		}
	}
	// A finding, thread or draft that is on no line of a hunk is shown above its file's first hunk.
	if s.Hunk == "" || (s.Element != "" && nearest > 0) {
		s.Step, s.Hunk = first.Step, first.Hunk
	}
}

// linesOf returns the lines that a hunk shows of one side.
func linesOf(h diff.Hunk, old bool) (shown forge.Span) {
	shown.Last = -1
	for line := range h.Lines() {
		number := desk.NumberOn(line, old)
		if number > 0 {
			shown = forge.Span{First: cmp.Or(shown.First, number), Last: number}
		}
	}
	return shown
}

// locate tells a page where a link leads.
func (c *Console) locate(r request) (reply, error) {
	v, err := c.openChanges(r)
	return reply{data: cmp.Or(v.Spot, &spot{Scope: string(v.Query)})}, err
}
