package console

import (
	"fmt"
	"net/url"
	"strconv"

	"github.com/lensgate/lensgate/internal/index/order"
	"github.com/lensgate/lensgate/internal/ui/desk"
	"github.com/lensgate/lensgate/internal/ui/page"
)

// someLines is how many lines the button "More lines" shows, and allLines the most that "All" does.
const someLines, allLines = 20, 2000

// A gap is some unchanged lines of a file that are not shown yet.
type gap struct {
	File string
	// Side is "old" or "new" for the lines around an excerpt, which are numbered on that side only.
	// It is "" for those around a hunk, which are numbered as in the new file.
	Side string
	// Last is 0 if the gap runs to the end of the file.
	First, Last int
	// Shift is a line's old number minus its new one.
	Shift int
	// Up is set if the gap is above what is shown.
	Up bool
}

// newGap returns nil if there are no such lines.
func newGap(g gap) *gap {
	if g.Last < g.First {
		return nil
	}
	return &g
}

// Size is 0 if it is not known.
func (g gap) Size() int { return max(g.Last-g.First+1, 0) }

// IsShort reports whether one press shows all of the gap.
func (g gap) IsShort() bool { return g.Last > 0 && g.Size() <= someLines }

// Query asks for the gap's lines.
func (g gap) Query() string {
	return url.Values{
		"file": {g.File}, "side": {g.Side}, "up": {strconv.FormatBool(g.Up)},
		"first": {strconv.Itoa(g.First)}, "last": {strconv.Itoa(g.Last)}, "shift": {strconv.Itoa(g.Shift)},
	}.Encode()
}

// gapsAround returns the lines between a hunk and its neighbours in its file.
func (v *view) gapsAround(p order.Passage) (above, below *gap) {
	hunks := v.Hunks[p.File]
	before, after := linesOf(p.Hunk, true), linesOf(p.Hunk, false)
	if v.Change.Head == nil || before.First == 0 || after.First == 0 {
		return nil, nil
	}
	first := 1
	if p.Index > 0 {
		first = max(linesOf(hunks[p.Index-1], false).Last, 0) + 1
	}
	above = newGap(gap{File: p.File, First: first, Last: after.First - 1, Shift: before.First - after.First, Up: true})

	rest := gap{File: p.File, First: after.Last + 1, Shift: before.Last - after.Last}
	if p.Index+1 < len(hunks) {
		rest.Last = hunks[p.Index+1].NewStart - 1
		return above, newGap(rest)
	}
	// A hunk ends with three unchanged lines, unless the file ends sooner.
	unchanged := 0
	for line := range p.Lines() {
		unchanged++
		if line.Op != ' ' {
			unchanged = 0
		}
	}
	if unchanged < 3 {
		return above, nil
	}
	return above, &rest
}

// contextView is some unchanged lines, with the gaps that are left around them.
type contextView struct {
	Hunk         *page.Hunk
	Above, Below *gap
}

// unchanged highlights lines first to last of a file, numbered as those of a gap are.
func (g gap) unchanged(lines []string, first, last int) *page.Hunk {
	firstOld, firstNew := first+g.Shift, first
	switch g.Side {
	case "old":
		firstNew = 0
	case "new":
		firstOld = 0
	}
	return page.Unchanged(g.File, lines[first-1:last], firstOld, firstNew)
}

// expand shows more of a gap.
func (c *Console) expand(r request) (reply, error) {
	g := gap{
		File: r.FormValue("file"), Side: r.FormValue("side"), Up: r.FormValue("up") == "true",
		First: int(formInt(r, "first")), Last: int(formInt(r, "last")), Shift: int(formInt(r, "shift")),
	}
	lines, err := r.MaskedLines(g.File, g.Side == "old")
	if err != nil {
		return reply{}, err
	}
	if g.Last <= 0 || g.Last > len(lines) {
		g.Last = len(lines)
	}
	g.First = min(max(g.First, 1), g.Last+1)
	count := min(g.Size(), someLines)
	if r.FormValue("all") != "" {
		count = min(g.Size(), allLines)
	}

	var v contextView
	if g.Up {
		v.Hunk = g.unchanged(lines, g.Last-count+1, g.Last)
		g.Last -= count
		v.Above = newGap(g)
	} else {
		v.Hunk = g.unchanged(lines, g.First, g.First+count-1)
		g.First += count
		v.Below = newGap(g)
	}
	if g.Side == "" {
		flags, _ := c.desk.Marks(r.Context(), desk.Flags)
		v.Hunk.Live, v.Hunk.Split = true, flags[desk.Split]
		r.fillGutter(v.Hunk)
	}
	return reply{"context", v}, nil
}

// excerpt shows some lines that no hunk does, of any file of the repository.
func (c *Console) excerpt(r request) (reply, error) {
	const around, most = 5, 400
	g := gap{File: r.FormValue("file"), Side: "new"}
	if r.FormValue("side") == "old" {
		g.Side = "old"
	}
	lines, err := r.MaskedLines(g.File, g.Side == "old")
	if err != nil {
		return reply{}, err
	}
	line := int(formInt(r, "line"))
	if line < 1 || line > len(lines) {
		return reply{}, fmt.Errorf("%s has no line %d; it has %d", g.File, line, len(lines))
	}
	end := min(max(int(formInt(r, "end")), line), line+most)
	first, last := max(line-around, 1), min(end+around, len(lines))
	return reply{"excerpt", contextView{
		Hunk:  g.unchanged(lines, first, last),
		Above: newGap(gap{File: g.File, Side: g.Side, First: 1, Last: first - 1, Up: true}),
		Below: newGap(gap{File: g.File, Side: g.Side, First: last + 1, Last: len(lines)}),
	}}, nil
}
