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
func (c *Console) changeRoutes() map[string]handler {
	return map[string]handler{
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
	pageState
	scope
	// Spot is what the request points at, or nil.
	Spot *spot

	Focus, Split bool
	Read, Hunks  int  // how many hunks in scope are read, and how many there are
	Unknown      bool // The read marks could not be loaded.
	read         map[string]bool

	Steps       []page.Step
	From, Total int
	// Earlier is set if the page offers the steps before From. Next is the first of the later steps that it offers, or 0.
	Earlier bool
	Next    int

	// These are on no file in scope.
	OtherThreads  []threadView
	OtherDrafts   []draftView
	OtherFindings []page.Finding
}

// formInt returns a field of the request as a number, or 0 if it is missing or is not one.
func formInt(r request, name string) int64 {
	n, _ := strconv.ParseInt(r.FormValue(name), 10, 64)
	return n
}

// openChanges works out what is in scope and where the request points. It leaves Steps empty.
func (c *Console) openChanges(r request) (v changesView, err error) {
	v.pageState, err = c.loadState(r, "Changes")
	if err != nil {
		return v, err
	}
	v.Spot = c.wantedSpot(r, v.pageState)
	wantedFile := ""
	if v.Spot != nil {
		wantedFile = v.Spot.File
	}
	v.scope = newScope(r, v.Map.Regions, wantedFile)
	if v.Spot != nil {
		v.Spot.findHunk(v.scope, int(formInt(r, "near")))
	}
	read, unknown := c.desk.Marks(r.Context(), desk.Read)
	flags, _ := c.desk.Marks(r.Context(), desk.Flags)
	v.Focus, v.Split = flags[desk.Focus], flags[desk.Split]
	v.read = read
	v.Read = countRead(v.steps, read)
	v.Unknown = unknown != nil
	v.Total, v.Hunks = len(v.steps), order.Count(v.steps)
	return v, nil
}

func (c *Console) changes(r request) (reply, error) { return c.stepsReply(r, "changes") }
func (c *Console) steps(r request) (reply, error)   { return c.stepsReply(r, "steps") }

// stepsReply returns one page of steps, for the template of that name.
func (c *Console) stepsReply(r request, name string) (reply, error) {
	v, err := c.openChanges(r)
	if err != nil {
		return reply{}, err
	}
	v.From = int(min(max(formInt(r, "from"), 0), int64(max(v.Total-1, 0))))
	if v.Spot != nil {
		v.From = v.Spot.Step
	} else if v.Focus && r.FormValue("from") == "" {
		v.From = v.firstUnread()
	}
	// The script extends a page up or down. It has the steps on the other side already, so those are not offered.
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
	v.Steps, v.OtherFindings = page.LayOut(v.steps[v.From:end], v.steps, v.Findings)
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
			r.fillGutter(h)
			// A file that was added or deleted has only one side, and all of that is shown.
			kind := diff.Kind(file.Kind)
			if kind != diff.Added && kind != diff.Deleted {
				h.Split = v.Split
				above, below := r.gapsAround(h.Passage)
				h.Top, h.Bottom = c.renderPart("gap", above), c.renderPart("gap", below)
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
	first := map[string]string{}    // the id of each file's first hunk in scope
	laid := map[string]*page.Hunk{} // the hunks on this page, by id
	for _, p := range v.passages {
		first[p.File] = cmp.Or(first[p.File], p.ID)
	}
	for _, step := range v.Steps {
		for _, h := range step.Hunks {
			laid[h.ID] = h
		}
	}

	hasThread := map[int64]bool{}
	for _, t := range c.desk.PlaceThreads(r.Context(), v.Forge, v.steps) {
		hasThread[t.ID] = true
		shown := threadView{Thread: t}
		for _, d := range v.Drafts {
			if d.ReplyTo == t.ID {
				shown.Replies = append(shown.Replies, draftView{Draft: d})
			}
		}
		switch {
		case t.Place == "elsewhere":
			v.OtherThreads = append(v.OtherThreads, shown)
		case t.Place == "hunk" && laid[t.Passage] != nil:
			laid[t.Passage].Rows[t.At].After += c.renderPart("thread", shown)
		case t.Place == "file" && laid[first[t.File]] != nil:
			laid[first[t.File]].Lead += c.renderPart("thread", shown)
		}
	}

	for _, d := range v.Drafts {
		if hasThread[d.ReplyTo] {
			continue
		}
		shown := r.draftView(d)
		hunk, row := v.rowOf(d.File, d.Old, shown.last)
		shown.IsDetached = hunk == ""
		switch {
		case laid[hunk] != nil:
			laid[hunk].Rows[row].After += c.renderPart("draft", shown)
		case shown.IsDetached && laid[first[d.File]] != nil:
			laid[first[d.File]].Lead += c.renderPart("draft", shown)
		case first[d.File] == "":
			v.OtherDrafts = append(v.OtherDrafts, shown)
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

// fillGutter labels each run of a hunk's added lines with the unit that wrote it.
func (v *view) fillGutter(h *page.Hunk) {
	for _, run := range v.authors[h.File] {
		if !slices.Contains(h.Units, run.Unit) {
			h.Units = append(h.Units, run.Unit)
		}
		overlaps := run.LineStart <= h.LineEnd && h.LineStart <= run.LineEnd
		if !overlaps {
			continue
		}
		isFirst := true
		for i := range h.Rows {
			row := &h.Rows[i]
			if row.Kind == "add" && run.LineStart <= row.New && row.New <= run.LineEnd {
				row.Unit, row.UnitTitle = run.Unit, run.Title
				row.StartsRun = isFirst
				isFirst = false
			}
		}
	}
}
