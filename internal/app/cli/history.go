package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/report"
)

// history is the result of lensgate history. Both lists are oldest first.
type history struct {
	Reviews []reviewRow     `json:"reviews"`
	Events  []journal.Event `json:"events"` // all but the reviews
	text    strings.Builder
}

type reviewRow struct {
	ID        string         `json:"id"`
	Change    report.Change  `json:"change"`
	StartedAt time.Time      `json:"started_at"`
	Running   bool           `json:"running,omitempty"`
	Automatic bool           `json:"automatic"`
	Model     string         `json:"model"`
	Verdict   report.Verdict `json:"verdict,omitempty"`
	Gate      report.Gate    `json:"gate,omitzero"`
	Findings  int            `json:"findings"`
	CostUSD   float64        `json:"cost_usd"`
}

func (c *cli) historyCommand() *cobra.Command {
	var all bool
	cmd := c.changeCommand(&cobra.Command{
		Use: "history", Short: "List a change's reviews, fix rounds and decisions", Args: cobra.NoArgs,
		PreRun: func(*cobra.Command, []string) { c.place.Loose = true },
	}, textOrJSON, func(ctx context.Context, w *app.Workspace, _ []string) error {
		state, err := c.engine(ctx, w).Journal.Load(ctx)
		states := []*journal.State{state}
		if all {
			states, err = allStates(ctx, w)
		}
		if err != nil {
			return err
		}
		h := &history{Reviews: []reviewRow{}, Events: []journal.Event{}}
		for _, state := range states {
			h.add(state, all)
		}
		if h.text.Len() == 0 {
			h.text.WriteString(sentence("Nothing is recorded for %s. lensgate history --all lists every change.", c.branch))
		}
		return c.result(h, h.text.String())
	})
	cmd.Flags().BoolVar(&all, "all", false, "list every change of the repository")
	return cmd
}

func (h *history) add(state *journal.State, heading bool) {
	reports := map[string]*report.Report{}
	for _, r := range state.Reviews {
		reports[r.ID] = r
	}
	if latest := state.Latest(); heading && latest != nil {
		h.text.WriteString(sentence("%s:", latest.Change.Branch))
	}
	for _, e := range state.Events {
		var line string
		switch r := reports[e.ID]; {
		case e.Kind == journal.ReviewStarted && r != nil:
			h.Reviews, line = append(h.Reviews, row(r)), reviewLine(r)
		case e.Kind == journal.ReviewStarted && e.ID == state.Running:
			h.Reviews, line = append(h.Reviews, row(e.Review)), "review "+e.ID+": running"
		case e.Kind == journal.ReviewStarted, e.Kind == journal.Withdrawn:
			continue
		default:
			e.Process = nil
			h.Events, line = append(h.Events, e), eventLine(e)
		}
		h.text.WriteString(sentence("%s  %s", e.At.Local().Format("2006-01-02 15:04"), line))
	}
}

func row(r *report.Report) reviewRow {
	return reviewRow{r.ID, r.Change, r.StartedAt, r.Verdict == "", r.Automatic, r.Model, r.Verdict, r.Gate, len(r.Findings), r.Usage.CostUSD}
}

func reviewLine(r *report.Report) string {
	verdict, trigger := string(r.Verdict), "by hand"
	if r.Verdict == report.Failed {
		verdict = "*** FAILED REVIEW ***"
	}
	if r.Automatic {
		trigger = "automatic"
	}
	line := fmt.Sprintf("review %s: %s, %s, %d finding(s), %d blocking (%s, %s, model %s, $%.4f)",
		r.ID, verdict, r.Gate.Decision, len(r.Findings), len(r.Blockers()), r.Change.Source, trigger, r.Model, r.Usage.CostUSD)
	if r.Failure != "" {
		line += ": " + r.Failure
	}
	return line
}

func eventLine(e journal.Event) string {
	switch e.Kind {
	case journal.FixStarted:
		if e.Round == 0 { // a person asked for it
			return "fix started"
		}
		return fmt.Sprintf("fix round %d started", e.Round)
	case journal.FixEnded:
		line := strings.TrimSuffix(fmt.Sprintf("fix round %d ended: %s", e.Round, e.Text), ": ")
		for _, id := range slices.Sorted(maps.Keys(e.Disputes)) {
			line += fmt.Sprintf("; disputes %s: %s", id, e.Disputes[id])
		}
		return line
	case journal.Parked:
		return "parked: the fix rounds are used up"
	case journal.Settled:
		return "the fix rounds ended with no blocker left"
	case journal.Waived:
		until := ""
		if !e.Until.IsZero() {
			until = " until " + e.Until.Local().Format("2006-01-02 15:04")
		}
		return fmt.Sprintf("waiver of %s (%s) by %s%s: %s", e.Finding, e.Title, e.By, until, e.Text)
	case journal.Declared:
		return strings.TrimSuffix(fmt.Sprintf("walkthrough of %d group(s) filed by %s", len(e.Groups), e.By), " by ")
	case journal.Oversized:
		return "walkthrough refused: " + e.Text
	case journal.Named, journal.Owned, journal.SignedOff, journal.Unsigned:
		what := map[journal.Kind]string{journal.Named: "named", journal.Owned: "given an owner", journal.SignedOff: "signed off", journal.Unsigned: "unsigned"}[e.Kind]
		return strings.TrimSuffix(strings.TrimSuffix(fmt.Sprintf("region %s %s by %s", e.Region, what, e.By), " by ")+": "+e.Text, ": ")
	case journal.Pruned:
		return "the report of review " + e.ID + " was pruned"
	case journal.Asked:
		return "question: " + e.Question
	case journal.Answered:
		return fmt.Sprintf("answer by %s to %q: %s", e.By, e.Question, e.Text)
	}
	return strings.TrimSuffix(fmt.Sprintf("%s by %s: %s%s", e.Kind, e.By, e.Mode, e.Text), ": ")
}
