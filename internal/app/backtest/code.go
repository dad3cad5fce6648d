package backtest

import (
	"context"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/index/order"
	"github.com/lensgate/lensgate/internal/review/git"
	"github.com/lensgate/lensgate/internal/ui/page"
	"github.com/lensgate/lensgate/report"
)

// A FindingWithCode is a blocker as the page shows it: inside Hunk, or alone if the diff lacks its lines.
type FindingWithCode struct {
	Finding page.Finding
	Hunk    *page.Hunk
}

// fetchCode keeps the lines of the diff around each blocker, with any secret masked.
func (c *Change) fetchCode(ctx context.Context, repo *git.Repo) error {
	if len(c.Blockers) == 0 {
		return nil
	}
	change, err := repo.Commits(c.entry.Parents[0], c.Commit).Collect(ctx, func(_ diff.Tree, f *diff.File) error {
		if !c.filesRead[f.Path] {
			f.Hunks = nil
		}
		return nil
	})
	if err != nil {
		return err
	}
	hunks, err := app.Masked(ctx, change.Files)
	if err != nil {
		return err
	}
	c.code = map[string]order.Passage{}
	for _, f := range c.Blockers {
		for _, h := range hunks[f.File] {
			passage := passageAround(h, f)
			if passage.Holds(f.File, f.LineStart) {
				c.code[f.ID] = passage
			}
		}
	}
	return nil
}

// passageAround cuts a hunk down to a finding's lines and their neighbours.
func passageAround(h diff.Hunk, f report.Finding) order.Passage {
	const neighbours, longest = 4, 30
	first := f.LineStart - neighbours
	last := min(max(f.LineEnd, f.LineStart), f.LineStart+longest) + neighbours
	p := order.Passage{Placement: report.Placement{File: f.File}}
	for line := range h.Lines() {
		if line.New < first || line.New > last {
			continue
		}
		if p.Body == "" {
			p.OldStart, p.NewStart, p.LineStart = line.Old, line.New, line.New
		}
		if line.Op != '-' {
			p.LineEnd = line.New
		}
		p.Body += string(line.Op) + line.Text + "\n"
	}
	return p
}

// BlockerCode returns the change's blockers, each with its code.
func (c *Change) BlockerCode() []FindingWithCode { return c.withCode(c.Blockers) }

func (c *Change) withCode(findings []report.Finding) (all []FindingWithCode) {
	for _, f := range page.Findings(findings, nil) {
		shown := FindingWithCode{Finding: f}
		if p, ok := c.code[f.ID]; ok {
			steps := []order.Step{{Passages: []order.Passage{p}}}
			laid, _ := page.LayOut(steps, steps, []page.Finding{f})
			shown.Hunk = laid[0].Hunks[0]
		}
		all = append(all, shown)
	}
	return all
}
