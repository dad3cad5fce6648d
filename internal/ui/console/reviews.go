package console

import (
	"slices"
	"strings"
	"time"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/internal/ui/desk"
	"github.com/lensgate/lensgate/internal/ui/page"
	"github.com/lensgate/lensgate/internal/ui/render"
	"github.com/lensgate/lensgate/report"
)

// reviewsView is the Reviews tab: by default the present findings, or else one earlier round.
type reviewsView struct {
	pageState
	Run    runView
	Rounds []round // the newest first
	// CanFix is set if there is a fix command, and something to give it.
	CanFix, HasFixer bool

	// Review is the latest one, or with Earlier the one that was asked for. It may be nil.
	Review  *report.Report
	Earlier bool
	Listed  []page.Finding
	Fix     *fixView
}

// A round is a review or a run of the fix command.
type round struct {
	ID      string
	Number  int // from 1, for the oldest
	Started time.Time
	Review  *report.Report // nil for a fix
	Outcome page.Label
	Current bool // It is the one on the page.
}

// A fixView is a run of the fix command, with its diff.
type fixView struct {
	desk.Fix
	Outcome page.Label
	Files   []editedFile
	Problem string // why the diff is not shown
}

type editedFile struct {
	*diff.File
	Link  string
	Hunks [][]page.EditLine
}

func (c *Console) reviews(r request) (reply, error) {
	f, err := c.loadState(r, "Reviews")
	if err != nil {
		return reply{}, err
	}
	v := reviewsView{pageState: f, Run: c.runView(f), Rounds: rounds(f.state), Review: f.Latest, Listed: f.Findings}
	v.HasFixer = c.desk.Config.Review.FixCommand != ""
	v.CanFix = v.HasFixer && c.desk.CanEdit() && f.Released() < len(f.Findings)

	asked := slices.IndexFunc(v.Rounds, func(round round) bool { return round.ID == r.FormValue("id") })
	if asked >= 0 && v.Rounds[asked].Review != nil && v.Rounds[asked].Review != f.Latest {
		v.Review, v.Earlier = v.Rounds[asked].Review, true
		v.Listed = earlierFindings(r.Snapshot, v.Review, f.state)
	}
	fixID := ""
	if asked >= 0 && v.Rounds[asked].Review == nil {
		fixID = v.Rounds[asked].ID
	} else if !v.Earlier {
		fixID = recentFix(v.Rounds)
	}
	for _, fix := range desk.Fixes(f.state) {
		if fix.ID == fixID && !fix.Running {
			v.Fix = c.fixView(r, fix)
		}
	}
	for i, round := range v.Rounds {
		v.Rounds[i].Current = round.ID == fixID || (round.Review != nil && round.Review == v.Review)
	}
	if v.Earlier || f.Caveat() != nil {
		v.Gate.FailureShown = v.Review.ID
	}
	return reply{"reviews", v}, nil
}

// rounds lists a change's reviews and fixes, the newest first.
func rounds(state *journal.State) (all []round) {
	byID := map[string]round{}
	for _, r := range state.Reviews {
		byID[r.ID] = round{ID: r.ID, Started: r.StartedAt, Review: r, Outcome: page.Outcome(r)}
	}
	for _, fix := range desk.Fixes(state) {
		byID[fix.ID] = round{ID: fix.ID, Started: fix.Started, Outcome: fixOutcome(fix)}
	}
	for _, event := range slices.Backward(state.Events) {
		id := ""
		switch e := event.(type) {
		case journal.ReviewStarted:
			id = e.ID
		case journal.FixStarted:
			id = e.ID
		}
		if round, known := byID[id]; known {
			all = append(all, round)
		}
	}
	for i := range all {
		all[i].Number = len(all) - i
	}
	return all
}

// recentFix returns the id of the fix that came after the last review, or just before it, or "".
func recentFix(rounds []round) string {
	for _, round := range rounds[:min(len(rounds), 2)] {
		if round.Review == nil {
			return round.ID
		}
	}
	return ""
}

// earlierFindings links each finding of a past review to its lines, or to its file if that has changed since.
func earlierFindings(now *desk.Snapshot, r *report.Report, state *journal.State) []page.Finding {
	r.ApplyWaivers(state.Waivers, time.Now())
	links := map[string]string{}
	for _, f := range now.Findings(r) {
		if slices.ContainsFunc(now.Change.Files, func(file *diff.File) bool { return file.Path == f.File }) {
			links[f.ID] = linesLink(f.File, f.LineStart, f.LineEnd)
		}
	}
	findings := page.Findings(r.Findings, r.Waivers)
	for i, f := range findings {
		findings[i].Link = links[f.ID]
	}
	return findings
}

func fixOutcome(fix desk.Fix) page.Label {
	switch {
	case fix.Running:
		return page.Label{Label: "Running", Tone: "warn"}
	case strings.HasPrefix(fix.Failure, "stopped by "):
		return page.Label{Label: "Stopped", Tone: "bad"}
	case fix.Failure != "":
		return page.Label{Label: "Failed", Tone: "bad"}
	case !fix.Recorded():
		return page.Label{Label: "Edits not recorded", Tone: "quiet"}
	case !fix.Edited():
		return page.Label{Label: "Changed nothing", Tone: "warn"}
	}
	return page.Label{Label: "Made edits", Tone: "quiet"}
}

func (c *Console) fixView(r request, fix desk.Fix) *fixView {
	v := &fixView{Fix: fix, Outcome: fixOutcome(fix)}
	if !fix.Edited() {
		return v
	}
	files, err := c.desk.Edits(r.Context(), fix)
	if err != nil {
		v.Problem = err.Error()
	}
	kinds := map[byte]string{'+': "add", '-': "del", ' ': "same"}
	for _, f := range files {
		edited := editedFile{File: f}
		first := 0 // the first line that the fix added, to which the link leads
		for _, h := range f.Hunks {
			var lines []page.EditLine
			for line := range h.Lines() {
				if first == 0 && line.Op == '+' {
					first = line.New
				}
				lines = append(lines, page.EditLine{Kind: kinds[line.Op], Text: render.ExactCode(line.Text)})
			}
			edited.Hunks = append(edited.Hunks, lines)
		}
		now := r.File(f.Path)
		if now != nil {
			if now.NewBlob != f.NewBlob {
				first = 0 // It has been edited since.
			}
			edited.Link = linesLink(f.Path, first, first)
		}
		v.Files = append(v.Files, edited)
	}
	return v
}
