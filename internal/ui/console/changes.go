package console

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/index/order"
	"github.com/lensgate/lensgate/internal/ui/desk"
	"github.com/lensgate/lensgate/internal/ui/page"
	"github.com/lensgate/lensgate/internal/ui/render"
)

// changeRoutes are the routes of the Changes tab, and of its drafts.
func (c *Console) changeRoutes() map[string]func(request) (reply, error) {
	return map[string]func(request) (reply, error){
		"GET /changes":  c.changes,
		"GET /steps":    c.steps,
		"GET /files":    c.sideList,
		"GET /locate":   c.locate,
		"GET /context":  c.expand,
		"GET /excerpt":  c.excerpt,
		"GET /send":     c.sendBox,
		"POST /mark":    c.mark,
		"POST /preview": c.preview,
		"POST /draft":   c.draft,
		"POST /discard": c.discard,
		"POST /cover":   c.keepCover,
		"POST /send":    c.send,
	}
}

// A page of changes ends at the first step past either of these.
const mostSteps, mostBytes = 25, 60_000

// changesView is some steps of what is in scope.
type changesView struct {
	frame
	scope
	// Spot is what the request points at, or nil.
	Spot *spot

	Focus, Split bool
	Read, Hunks  int
	Unknown      bool // whether anything has been read
	read         map[string]bool

	Steps       []page.Step
	From, Total int
	// Earlier and Next are set if the page should offer the steps before From, and those from Next on.
	Earlier bool
	Next    int

	Elsewhere []threadView
	// Loose has the drafts that are on no file in scope.
	Loose []draftView
	Rest  []page.Finding
}

func number(r request, name string) int64 {
	n, _ := strconv.ParseInt(r.FormValue(name), 10, 64)
	return n
}

// openChanges works out what is in scope and where the request points. It lays no step.
func (c *Console) openChanges(r request) (v changesView, err error) {
	v.frame, err = c.frame(r, "Changes")
	if err != nil {
		return v, err
	}
	v.Spot = c.wantedSpot(r, v.frame)
	v.scope = newScope(r, v.Map.Regions, cmp.Or(v.Spot, &spot{}).File)
	if v.Spot != nil {
		v.Spot.settle(v.scope, int(number(r, "near")))
	}
	read, unknown := c.desk.Marks(r.Context(), desk.Read)
	flags, _ := c.desk.Marks(r.Context(), desk.Flags)
	v.Focus, v.Split = flags[desk.Focus], flags[desk.Split]
	v.read, v.Read, v.Unknown = read, countRead(v.steps, read), unknown != nil
	v.Total, v.Hunks = len(v.steps), order.Count(v.steps)
	return v, nil
}

func (c *Console) changes(r request) (reply, error) { return c.lay(r, "changes") }
func (c *Console) steps(r request) (reply, error)   { return c.lay(r, "steps") }

func (c *Console) lay(r request, name string) (reply, error) {
	v, err := c.openChanges(r)
	if err != nil {
		return reply{}, err
	}
	v.From = int(min(max(number(r, "from"), 0), int64(max(v.Total-1, 0))))
	if v.Spot != nil {
		v.From = v.Spot.Step
	} else if v.Focus && r.FormValue("from") == "" {
		v.From = v.firstUnread()
	}
	// A page that is extended, up or down, has the other neighbour already.
	way, end := r.FormValue("way"), v.From
	if way == "up" {
		v.From -= v.pageLength(v.From-1, -1)
	} else {
		end += v.pageLength(v.From, 1)
	}
	v.Earlier = v.From > 0 && way != "down"
	if end < v.Total && way != "up" {
		v.Next = end
	}
	v.Steps, v.Rest = page.Lay(v.steps[v.From:end], v.steps, v.Findings)
	c.prepareHunks(r, &v)
	c.addRemarks(r, &v)
	return reply{name, v}, nil
}

func (v *changesView) firstUnread() int {
	for i, p := range v.passages {
		if !v.read[p.ID] {
			return i
		}
	}
	return 0
}

// pageLength counts the steps that fit on a page, from one of them on, forwards or backwards.
func (v *changesView) pageLength(from, direction int) (count int) {
	most := mostSteps
	if v.Focus {
		most = 1
	}
	for i, size := from, 0; 0 <= i && i < v.Total && count < most && size < mostBytes; i += direction {
		for _, p := range v.steps[i].Passages {
			size += len(p.Body)
		}
		count++
	}
	return count
}

// prepareHunks adds the marks, the facts, the gutter and the offers of more lines.
func (c *Console) prepareHunks(r request, v *changesView) {
	listed := map[string]render.ListedFile{}
	for _, f := range r.Listing.Files {
		listed[f.Path] = f
	}
	for i, step := range v.Steps {
		v.Steps[i].Index = v.From + i
		for _, h := range step.Hunks {
			file := listed[h.File]
			h.Live, h.Read = true, v.read[h.ID]
			if h.Bare {
				continue
			}
			h.Facts = file.Facts()
			r.gutter(h)
			// A file that was added or deleted has only one side, and all of that is shown.
			if kind := diff.Kind(file.Kind); kind != diff.Added && kind != diff.Deleted {
				h.Split = v.Split
				above, below := r.gapsAround(h.Passage)
				h.Top, h.Bottom = c.part("gap", above), c.part("gap", below)
			}
		}
	}
}

// threadView is a thread with the replies that are drafted to it.
type threadView struct {
	desk.Thread
	Replies []draftView
}

// addRemarks puts the threads and the drafts on their rows, or else above the first hunk of their file.
func (c *Console) addRemarks(r request, v *changesView) {
	first, laid := map[string]string{}, map[string]*page.Hunk{}
	for _, p := range v.passages {
		first[p.File] = cmp.Or(first[p.File], p.ID)
	}
	for _, step := range v.Steps {
		for _, h := range step.Hunks {
			laid[h.ID] = h
		}
	}

	hasThread := map[int64]bool{}
	for _, t := range c.desk.Place(r.Context(), v.Host, v.steps) {
		hasThread[t.ID] = true
		shown := threadView{Thread: t}
		for _, d := range v.Drafts {
			if d.ReplyTo == t.ID {
				shown.Replies = append(shown.Replies, draftView{Draft: d})
			}
		}
		switch {
		case t.Place == "elsewhere":
			v.Elsewhere = append(v.Elsewhere, shown)
		case t.Place == "hunk" && laid[t.Passage] != nil:
			laid[t.Passage].Rows[t.At].After += c.part("thread", shown)
		case t.Place == "file" && laid[first[t.File]] != nil:
			laid[first[t.File]].Lead += c.part("thread", shown)
		}
	}

	for _, d := range v.Drafts {
		if hasThread[d.ReplyTo] {
			continue
		}
		shown := r.draftView(d)
		hunk, row := v.rowOf(d.File, d.Old, shown.last)
		shown.IsAdrift = hunk == ""
		if h := laid[hunk]; h != nil {
			h.Rows[row].After += c.part("draft", shown)
		} else if h := laid[first[d.File]]; h != nil && shown.IsAdrift {
			h.Lead += c.part("draft", shown)
		} else if first[d.File] == "" {
			v.Loose = append(v.Loose, shown)
		}
	}
}

// rowOf finds the hunk that shows a line, and which of its rows that is.
func (s scope) rowOf(file string, old bool, number int) (hunk string, row int) {
	for _, p := range s.passages {
		if p.File != file || number == 0 {
			continue
		}
		row = slices.IndexFunc(slices.Collect(p.Lines()), func(line diff.Line) bool { return desk.NumberOn(line, old) == number })
		if row >= 0 {
			return p.ID, row
		}
	}
	return "", 0
}

// gutter labels each run of a hunk's added lines with the unit that wrote it.
func (v *view) gutter(h *page.Hunk) {
	for _, run := range v.authors[h.File] {
		if !slices.Contains(h.Units, run.Unit) {
			h.Units = append(h.Units, run.Unit)
		}
		starts := true
		for i := 0; i < len(h.Rows) && run.LineStart <= h.LineEnd && h.LineStart <= run.LineEnd; i++ {
			if row := &h.Rows[i]; row.Kind == "add" && run.LineStart <= row.New && row.New <= run.LineEnd {
				row.Unit, row.UnitTitle, row.StartsRun, starts = run.Unit, run.Title, starts, false
			}
		}
	}
}
