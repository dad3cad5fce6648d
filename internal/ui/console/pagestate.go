package console

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/lensgate/lensgate/gate"
	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/internal/ui/desk"
	"github.com/lensgate/lensgate/internal/ui/page"
	"github.com/lensgate/lensgate/report"
)

// A pageState is what all tabs show of a change: its gate, findings, regions, threads and drafts.
type pageState struct {
	Tab string
	// Version is set on a page of changes, which stays with the view that it was made from.
	Version string
	Change  report.Change
	Choices []desk.Choice
	Shown   desk.Choice
	// Outdated says why the page may be behind the change, or is "".
	Outdated string

	Gate   page.Gate
	Latest *report.Report
	// Current is set if Latest was of the content in view.
	Current bool
	// Findings are those that are open on the content in view, blockers first.
	Findings  []page.Finding
	Questions []string // that wait for an answer
	Map       *app.RegionMap

	Forge  desk.Conversation
	Drafts []desk.Draft
	// Revision changes whenever a page would, apart from the parts that every reply of news includes.
	Revision string

	state *journal.State
}

const changesTab = "Changes"

func (c *Console) loadState(r request, tab string) (f pageState, err error) {
	f = pageState{
		Tab:     tab,
		Change:  r.Outline.Change,
		Choices: c.desk.Choices(),
		Shown:   c.desk.Chosen(),
		Forge:   c.desk.LastConversation(),
	}
	if tab == changesTab {
		f.Version = r.Version
		c.views.keep(r.view)
	}
	e := c.desk.Engine()
	f.state, err = e.Journal.Load(r.Context())
	if err != nil {
		return f, err
	}
	e.Commands.Review = app.ReviewCommand(r.Target, c.desk.Branch)
	status := e.Status(*r.regions, f.state)
	f.Map, f.Questions = status.Map, f.state.OpenQuestions()
	f.Latest, f.Current = status.Latest, status.Current
	if f.Latest != nil {
		f.Latest.ApplyWaivers(f.state.Waivers, time.Now())
	}
	description := ""
	if f.Forge.Pull != nil {
		description = f.Forge.Pull.Title + "\n" + f.Forge.Pull.Description()
		f.Map = f.Map.WithDescription(f.Forge.Pull.Description())
	}
	f.Findings = page.Findings(status.Findings, f.state.Waivers)
	for i := range f.Findings {
		finding := &f.Findings[i]
		finding.Live, finding.Link = true, "changes?finding="+url.QueryEscape(finding.ID)
		finding.CanApply = c.desk.CanEdit() && app.CanApply(c.desk.Root(), finding.Finding)
	}
	f.Gate = page.Gate{
		Gate: status.Gate, Coverage: status.Coverage, Empty: len(r.Outline.Files) == 0, Selection: r.selection,
		Of: gateScope(r.view), Findings: f.Findings, Live: true,
	}
	if r.outdated != nil {
		f.Outdated = fmt.Sprintf("This is the change as it was at %s. It cannot be read now: %v",
			r.checked.Format("15:04"), r.outdated)
	} else if c.desk.ConfigChanged() {
		f.Outdated = "The gate is not known, because " + errConfigChanged.Error() + "."
	}
	if f.Outdated != "" {
		f.Gate.Unknown, f.Gate.Of = true, "The top of this page says why. At a terminal, lensgate gate has the decision."
	}
	inputs := fmt.Sprint(r.fingerprint, r.tracked, len(f.state.Events), f.state.Running, status.Gate, f.Shown.Name, f.Outdated,
		description, f.Forge.Absent, len(f.Forge.Threads), f.LastComment())
	f.Revision = fmt.Sprintf("%.8x", sha256.Sum256([]byte(inputs)))
	f.Drafts, err = c.desk.Drafts(r.Context())
	return f, err
}

var errConfigChanged = errors.New("config has changed since this console started; start lensgate serve again")

// gateScope says how the decision on a view can differ from the branch's, or is "".
func gateScope(v *view) string {
	switch {
	case len(v.Outline.Files) == 0:
		return "What is shown has no changed file. " +
			"The menu at the top may have more, and lensgate serve --range BASE...HEAD shows any commits."
	case v.selection:
		return "This is the decision on what is shown, and not on the whole branch. lensgate gate has that one."
	case v.Outline.Change.Head == "":
		return "This is the decision on what is shown. Until that is committed, lensgate gate may answer for other content."
	}
	return ""
}

// Reviewing reports whether a review is running, here or elsewhere.
func (f pageState) Reviewing() bool { return f.state.Holder != nil && f.state.Holder.Review != nil }

// Caveat returns the latest review if the page must say how it fell short, and otherwise nil.
func (f pageState) Caveat() *report.Report {
	if f.Latest == nil || f.Reviewing() {
		return nil
	}
	if f.Latest.Verdict == report.Failed || !f.Gate.ModelRead() {
		return f.Latest
	}
	return nil
}

// LastComment is the id of the newest comment. A page sends it back, so that it is told only of later ones.
func (f pageState) LastComment() (last int64) {
	for _, t := range f.Forge.Threads {
		last = max(last, t.Remarks[len(t.Remarks)-1].ID)
	}
	return last
}

// GateChip words the gate for the top of every page.
func (f pageState) GateChip() page.Label {
	if f.Reviewing() && !f.Gate.Unknown {
		return page.Label{Label: "Reviewing…", Tone: "warn"}
	}
	verdict := f.Gate.Verdict()
	return page.Label{Label: verdict.Chip, Tone: verdict.Tone}
}

// Answers lists what people have answered, for the next review to read.
func (f pageState) Answers() []gate.Answer { return f.state.Answers }

// Blockers counts the findings that hold.
func (f pageState) Blockers() (n int) {
	for _, finding := range f.Findings {
		if finding.Holds() {
			n++
		}
	}
	return n
}

// Released counts the findings that are waived or refuted.
func (f pageState) Released() (n int) {
	for _, finding := range f.Findings {
		if finding.Released() {
			n++
		}
	}
	return n
}

// linesLink is the address of some lines in the change view, or of a file if first is 0.
func linesLink(file string, first, last int) string {
	link := "changes?file=" + url.QueryEscape(file)
	if first > 0 {
		link += fmt.Sprintf("&line=%d&end=%d&side=new", first, max(first, last))
	}
	return link
}

func regionLink(id string) string { return "changes?region=" + url.QueryEscape(id) }
