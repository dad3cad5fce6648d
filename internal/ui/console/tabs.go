package console

import (
	"cmp"
	"errors"
	"html/template"
	"slices"
	"time"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/index/order"
	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/internal/ui/desk"
	"github.com/lensgate/lensgate/internal/ui/page"
	"github.com/lensgate/lensgate/internal/ui/render"
	"github.com/lensgate/lensgate/pipeline"
	"github.com/lensgate/lensgate/report"
)

// frame is what every tab has.
type frame struct {
	Tab, Version string
	Change       report.Change
	Host         desk.Conversation
	Drafts       []desk.Draft
	Gate         report.Gate
	Latest       *report.Report
	// Findings are those that are open on the content in view, blockers first.
	Findings []page.Finding
	Map      *app.Map

	state *journal.State
}

func (c *Console) frame(r request, tab string) (f frame, err error) {
	e := c.desk.Engine()
	f = frame{Tab: tab, Version: r.Version, Change: r.Outline.Change, Host: c.desk.Known()}
	if f.state, err = e.Journal.Load(r.Context()); err != nil {
		return f, err
	}
	f.Map, f.Gate = e.AsOf(*r.regions, f.state)
	f.Latest = desk.Latest(f.state)
	f.Findings = page.Findings(r.Findings(f.Latest), f.state.Waivers)
	for i := range f.Findings {
		f.Findings[i].Live = true
	}
	f.Drafts, err = c.desk.Drafts(r.Context())
	return f, err
}

// Comments lists the newest comment of each thread, by which news knows what a page lacks.
func (f frame) Comments() (last int64) {
	for _, t := range f.Host.Threads {
		last = max(last, t.Remarks[len(t.Remarks)-1].ID)
	}
	return last
}

type readingState struct {
	On      bool
	Command string
}

func (c *Console) readingState(r request) (s readingState) {
	s.On, s.Command = c.desk.Reading(r.Context())
	return s
}

func (c *Console) summary(r request) (reply, error) {
	f, err := c.frame(r, "Summary")
	unread, _ := c.desk.Unread(r.Context(), r.Snapshot)
	data := struct {
		frame
		Files, Added, Deleted, Steps, NewThreads int
		Unread                                   *render.Unread
		Notes                                    []string
		Tests                                    []desk.TestRun
		Reading                                  readingState
	}{frame: f, Files: len(r.Outline.Files), Steps: len(r.Steps), Unread: unread.Listing.Unread, Notes: r.Listing.Notes, Tests: c.desk.Tests(r.Context()), Reading: c.readingState(r)}
	for _, file := range r.Outline.Files {
		data.Added, data.Deleted = data.Added+file.Added, data.Deleted+file.Deleted
	}
	for _, t := range c.desk.Place(r.Context(), f.Host, nil) {
		if t.New {
			data.NewThreads++
		}
	}
	return reply{"summary", data}, err
}

// runView is the state of what was last started here.
type runView struct {
	desk.Run
	Costly bool
	Stages []stageView
}

type stageView struct {
	Name  string
	State string // done, now or to-come
}

func (c *Console) runView() runView {
	v := runView{Run: c.desk.Run()}
	v.Costly = errors.Is(v.Err, desk.ErrCostly)
	for stage := pipeline.CollectDiff; stage <= pipeline.GenerateReport && !v.Fix && (v.Running || v.Stage > 0); stage++ {
		s := stageView{stage.String(), "to-come"}
		if stage < v.Stage || stage == v.Stage && !v.Running && v.Err == nil {
			s.State = "done"
		} else if stage == v.Stage && v.Running {
			s.State = "now"
		}
		v.Stages = append(v.Stages, s)
	}
	return v
}

func (c *Console) reviews(r request) (reply, error) {
	f, err := c.frame(r, "Reviews")
	if err != nil {
		return reply{}, err
	}
	data := struct {
		frame
		Run     runView
		History []*report.Report
		Shown   *report.Report
		CanFix  bool
	}{frame: f, Run: c.runView(), History: slices.Clone(f.state.Reviews), Shown: f.Latest, CanFix: c.desk.Config.Review.FixCommand != ""}
	slices.Reverse(data.History)
	if i := slices.IndexFunc(data.History, func(h *report.Report) bool { return h.ID == r.FormValue("id") }); i >= 0 {
		data.Shown = data.History[i]
		data.Shown.ApplyWaivers(f.state.Waivers, time.Now())
	}
	return reply{"reviews", data}, nil
}

func (c *Console) regions(r request) (reply, error) {
	const unfolded = 12
	f, err := c.frame(r, "Regions")
	if err != nil {
		return reply{}, err
	}
	listing, err := f.Map.Listing(app.Page{})
	data := struct {
		frame
		First, Folded, Last []render.RegionRow
		Notes               []string
	}{frame: f, First: listing.Regions, Notes: listing.Notes}
	// What nobody claimed is never hidden.
	if n := len(data.First); n > 0 && data.First[n-1].ID == report.OtherChanges {
		data.First, data.Last = data.First[:n-1], data.First[n-1:]
	}
	if len(data.First) > unfolded {
		data.First, data.Folded = data.First[:unfolded], data.First[unfolded:]
	}
	return reply{"regions", data}, err
}

// news is what a page asks for every few seconds. It replaces only parts that have no field to type in.
func (c *Console) news(r request) (reply, error) {
	ctx := r.Context()
	version, err := c.desk.Version(ctx)
	host := c.desk.Conversation(c.life)
	data := struct {
		Moved   bool                     `json:"moved"`
		Notices []string                 `json:"notices"`
		Comment int64                    `json:"comment"`
		Parts   map[string]template.HTML `json:"parts"`
	}{Moved: err != nil || version != r.Version, Notices: append([]string{}, c.desk.Notices(ctx, host)...), Comment: number(r, "comment")}
	for _, t := range host.Threads {
		for _, remark := range t.Remarks {
			if remark.ID > number(r, "comment") && remark.Author != host.Login {
				data.Notices = append(data.Notices, render.Inert("New remark by "+cmp.Or(remark.Author, "someone")+" on "+t.File+"."))
			}
			data.Comment = max(data.Comment, remark.ID)
		}
	}
	drafts, _ := c.desk.Drafts(ctx) // the send box says what is wrong
	data.Parts = map[string]template.HTML{
		"run": c.part("run", c.runView()), "tests": c.part("tests", c.desk.Tests(ctx)),
		"reading": c.part("reading", c.readingState(r)), "drafts": c.part("draftCount", drafts),
	}
	return reply{data: data}, nil
}

func countRead(steps []order.Step, read map[string]bool) int {
	return order.Count(order.Keep(steps, func(p order.Passage) bool { return read[p.ID] }))
}
