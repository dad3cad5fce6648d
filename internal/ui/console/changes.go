package console

import (
	"html/template"
	"net/url"
	"slices"
	"strconv"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/index/order"
	"github.com/lensgate/lensgate/internal/review/regions"
	"github.com/lensgate/lensgate/internal/ui/desk"
	"github.com/lensgate/lensgate/internal/ui/page"
	"github.com/lensgate/lensgate/internal/ui/render"
	"github.com/lensgate/lensgate/report"
)

// changeRoutes are the routes of the Changes tab, and of its drafts.
func (c *Console) changeRoutes() map[string]func(request) (reply, error) {
	return map[string]func(request) (reply, error){
		"GET /changes":  c.changes,
		"GET /steps":    c.steps,
		"GET /files":    c.files,
		"GET /send":     c.sendBox,
		"POST /mark":    c.mark,
		"POST /preview": c.preview,
		"POST /draft":   c.draft,
		"POST /discard": c.discard,
		"POST /send":    c.send,
	}
}

// A page of changes ends at the first step past either of these.
const mostSteps, mostBytes = 25, 60_000

// changesView is some steps of what is in scope.
type changesView struct {
	frame
	Region    *report.Region
	Gone      string // the id of a region that was asked for, and is no more
	Generated int    // folded files
	Query     template.URL

	Focus             bool
	Steps             []page.Step
	From, Next, Total int // Next is 0 at the end
	Read, Hunks       int
	Unknown           bool // whether anything has been read

	Elsewhere []threadView
	Rest      []page.Finding

	inScope []order.Step
}

func number(r request, name string) int64 {
	n, _ := strconv.ParseInt(r.FormValue(name), 10, 64)
	return n
}

// scope narrows the steps to a region, and folds generated files.
func (c *Console) scope(r request) (v changesView, err error) {
	if v.frame, err = c.frame(r, "Changes"); err != nil {
		return v, err
	}
	query := url.Values{}
	v.inScope = r.Steps
	if id := r.FormValue("region"); id != "" {
		if region, err := regions.Find(v.Map.Regions, id); err != nil {
			v.Gone = id
		} else {
			files := map[string]bool{}
			for _, file := range region.Files {
				files[file] = true
			}
			v.Region, v.inScope = &region, order.Keep(r.Steps, func(p order.Passage) bool { return files[p.File] })
			query.Set("region", region.ID)
		}
	}
	if all := len(v.inScope); r.FormValue("generated") == "" {
		v.inScope = slices.DeleteFunc(slices.Clone(v.inScope), func(s order.Step) bool { return s.Kind == report.Generated })
		v.Generated = all - len(v.inScope)
	} else {
		query.Set("generated", "1")
	}
	v.Query, v.Total, v.Hunks = template.URL(query.Encode()), len(v.inScope), order.Count(v.inScope)
	return v, nil
}

func (c *Console) changes(r request) (reply, error) { return c.lay(r, "changes") }
func (c *Console) steps(r request) (reply, error)   { return c.lay(r, "steps") }

func (c *Console) lay(r request, name string) (reply, error) {
	v, err := c.scope(r)
	if err != nil {
		return reply{}, err
	}
	ctx := r.Context()
	read, unknown := c.desk.Marks(ctx, desk.Read)
	flags, _ := c.desk.Marks(ctx, desk.Flags)
	v.Focus, v.Read, v.Unknown = flags[desk.Focus], countRead(v.inScope, read), unknown != nil

	v.From = int(min(max(number(r, "from"), 0), int64(max(v.Total-1, 0))))
	if file := r.FormValue("file"); file != "" || v.Focus && r.FormValue("from") == "" {
		v.From = max(slices.IndexFunc(v.inScope, func(s order.Step) bool {
			return slices.ContainsFunc(s.Passages, func(p order.Passage) bool { return p.File == file || file == "" && !read[p.ID] })
		}), 0)
	}
	end := v.From
	for size := 0; end < v.Total && end-v.From < mostSteps && size < mostBytes && (!v.Focus || end == v.From); end++ {
		for _, p := range v.inScope[end].Passages {
			size += len(p.Body)
		}
	}
	if end < v.Total {
		v.Next = end
	}
	v.Steps, v.Rest = page.Lay(v.inScope[v.From:end], v.inScope, v.Findings)
	c.annotate(r, &v, read)
	return reply{name, v}, nil
}

// threadView is a thread with the replies that are drafted to it.
type threadView struct {
	desk.Thread
	Replies []desk.Draft
}

// annotate adds the marks, the gutter, the threads and the drafts.
func (c *Console) annotate(r request, v *changesView, read map[string]bool) {
	first, listed, blobs := map[string]report.Placement{}, map[string]render.ListedFile{}, map[string]*diff.File{}
	for _, step := range slices.Backward(v.inScope) {
		for _, p := range slices.Backward(step.Passages) {
			first[p.File] = p.Placement
		}
	}
	for _, f := range r.Listing.Files {
		listed[f.Path] = f
	}
	for _, f := range r.Change.Files {
		blobs[f.Path] = f
	}
	var threads []threadView
	for _, t := range c.desk.Place(r.Context(), v.Host, v.inScope) {
		shown := threadView{t, slices.DeleteFunc(slices.Clone(v.Drafts), func(d desk.Draft) bool { return d.ReplyTo != t.ID })}
		if threads = append(threads, shown); t.Place == "elsewhere" {
			v.Elsewhere = append(v.Elsewhere, shown)
		}
	}

	for _, step := range v.Steps {
		for _, h := range step.Hunks {
			leads := first[h.File] == h.Placement
			h.Live, h.Read, h.Facts = true, read[h.ID], listed[h.File].Facts()
			r.gutter(h)
			for _, t := range threads {
				if t.Passage == h.ID {
					h.Rows[t.At].After += c.part("thread", t)
				} else if leads && t.Place == "file" && t.File == h.File {
					h.Lead += c.part("thread", t)
				}
			}
			for _, d := range v.Drafts {
				if d.File != h.File || d.ReplyTo != 0 {
					continue
				}
				current := d.Line > 0 && d.Blob == blobs[d.File].NewBlob
				if row := slices.IndexFunc(h.Rows, func(row page.Row) bool { return row.New == d.Line }); current && row >= 0 {
					h.Rows[row].After += c.part("draft", d)
				} else if leads && !current {
					h.Lead += c.part("draft", d)
				}
			}
		}
	}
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

// files is asked for only when the list is opened, since it may be long.
func (c *Console) files(r request) (reply, error) {
	v, err := c.scope(r)
	files := r.Listing.Files
	if v.Region != nil {
		files = slices.DeleteFunc(slices.Clone(files), func(f render.ListedFile) bool { return !slices.Contains(v.Region.Files, f.Path) })
	}
	return reply{"files", map[string]any{"Files": files, "Query": v.Query}}, err
}
