package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/internal/ui/render"
	"github.com/lensgate/lensgate/report"
)

// history is the result of lensgate history. Both lists are oldest first.
type history struct {
	Reviews []reviewRow      `json:"reviews"`
	Events  []journal.Record `json:"events"` // all but the reviews
	text    strings.Builder
}

type reviewRow struct {
	ID          string         `json:"id"`
	Change      report.Change  `json:"change"`
	StartedAt   time.Time      `json:"started_at"`
	Running     bool           `json:"running,omitempty"`
	Automatic   bool           `json:"automatic"`
	Model       string         `json:"model"`
	Verdict     report.Verdict `json:"verdict,omitempty"`
	Gate        report.Gate    `json:"gate,omitzero"`
	Findings    int            `json:"findings"`
	CostUSD     float64        `json:"cost_usd"`
	CostUnknown bool           `json:"cost_unknown,omitempty"`
}

func (c *cli) historyCommand() *cobra.Command {
	var all bool
	cmd := c.changeCommand(&cobra.Command{
		Use: "history", Short: "List a change's reviews, fix rounds and decisions", Args: cobra.NoArgs,
		PreRun: func(*cobra.Command, []string) { c.place.AllowNoRepository = true },
	}, textOrJSON, func(ctx context.Context, w *app.Workspace, _ []string) error {
		state, err := c.engine(ctx, w).Journal.Load(ctx)
		states := []*journal.State{state}
		if all {
			states, err = allStates(ctx, w)
		}
		if err != nil {
			return err
		}
		h := &history{Reviews: []reviewRow{}, Events: []journal.Record{}}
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
	if heading && state.Latest() != nil {
		h.text.WriteString(sentence("%s:", presentName(state)))
	}
	for _, event := range state.Events {
		line := event.Describe()
		switch e := event.(type) {
		case journal.Withdrawn:
			continue
		case journal.ReviewStarted:
			r := reports[e.ID]
			switch {
			case r != nil:
				h.Reviews = append(h.Reviews, row(r))
				line = reviewLine(r, e.By)
			case e.ID == state.Running:
				h.Reviews = append(h.Reviews, row(e.Review))
				line = "review " + e.ID + ": running"
			default:
				continue
			}
		default:
			record := journal.Encode(e)
			record.Process, record.Review = nil, nil
			h.Events = append(h.Events, record)
		}
		h.text.WriteString(sentence("%s  %s", event.Stamped().At.Local().Format("2006-01-02 15:04"), line))
	}
}

// presentName returns the branch of a change's latest review, as it has been renamed since.
func presentName(state *journal.State) string {
	name := ""
	for _, event := range state.Events {
		switch e := event.(type) {
		case journal.ReviewStarted:
			name = e.Review.Change.Branch
		case journal.Renamed:
			for _, move := range e.Moves {
				name = move.To
			}
		}
	}
	return name
}

func row(r *report.Report) reviewRow {
	return reviewRow{
		ID: r.ID, Change: r.Change, StartedAt: r.StartedAt, Running: r.Verdict == "", Automatic: r.Automatic,
		Model: r.Model, Verdict: r.Verdict, Gate: r.Gate, Findings: len(r.Findings),
		CostUSD: r.Usage.CostUSD, CostUnknown: r.CostUnknown(),
	}
}

// reviewLine describes a review. by names what started it, or is "" for a person's own command.
func reviewLine(r *report.Report, by string) string {
	verdict, trigger := string(r.Verdict), "by hand"
	if r.Verdict == report.Failed {
		verdict = "*** FAILED REVIEW ***"
	}
	switch {
	case r.Automatic && by != "":
		trigger = "automatic, by " + by
	case r.Automatic:
		trigger = "automatic"
	case by != "":
		trigger = "by " + by
	}
	cost := render.ExactlySpent(r.Usage.CostUSD, r.CostUnknown())
	if r.CostUnknown() {
		cost = "cost " + cost
	}
	line := fmt.Sprintf("review %s: %s, %s, %d finding(s), %d blocking (%s, %s, model %s, %s)",
		r.ID, verdict, r.Gate.Decision, len(r.Findings), len(r.Blockers()), r.Change.Source, trigger, r.Model, cost)
	if r.Failure != "" {
		line += ": " + r.Failure
	}
	return line
}
