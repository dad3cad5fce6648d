package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/internal/ui/render"
	"github.com/lensgate/lensgate/report"
)

func (c *cli) showCommand() *cobra.Command {
	var brief bool
	cmd := c.changeCommand(&cobra.Command{
		Use: "show [ID]", Short: "Print a stored report: by default, the change's latest", Args: cobra.MaximumNArgs(1),
		PreRun: func(*cobra.Command, []string) { c.place.AllowNoRepository = true },
	}, reportFormats, func(ctx context.Context, w *app.Workspace, args []string) error {
		named := c.branch != ""
		state, err := c.engine(ctx, w).Journal.Load(ctx)
		if err != nil {
			return err
		}
		r := state.Latest()
		if len(args) > 0 {
			r, err = findReview(ctx, w, args[0])
		} else if r == nil && !named {
			r, err = newestReview(ctx, w)
		}
		if err == nil && r == nil {
			err = fmt.Errorf("no review of %s is stored; start one with lensgate review --work", c.branch)
		}
		if err != nil {
			return err
		}
		if len(args) == 0 && state.Latest() == nil {
			c.tell("%s has no review; this is the latest one, of %s", c.branch, r.Change.Branch)
		}
		if brief {
			text := render.Brief(r, app.Unwaived(r, state), state.Direction)
			return c.result(map[string]string{"id": r.ID, "brief": text}, text)
		}
		if c.format == "html" { // The page itself has the present gate.
			page, err := w.PresentHTML(ctx, r)
			if err == nil {
				_, err = c.stdout.Write(page)
			}
			return err
		}
		if err := c.print(ctx, w, r); err != nil {
			return err
		}
		return c.addRemark(c.gateSince(ctx, w, r))
	})
	cmd.Flags().BoolVar(&brief, "brief", false, "print the findings as a brief for whoever will fix them")
	return cmd
}

// addRemark follows a report with some inert lines: in a text, or else on stderr, so that the document stays whole.
func (c *cli) addRemark(lines string) (err error) {
	switch {
	case lines == "":
	case c.format == "text":
		_, err = io.WriteString(c.stdout, "\n"+lines)
	default:
		_, _ = io.WriteString(c.stderr, lines)
	}
	return err
}

var reportFormats = append(slices.Clone(render.Formats), "html")

// print writes a report in the format that was asked for.
func (c *cli) print(ctx context.Context, w *app.Workspace, r *report.Report) error {
	if c.format != "html" {
		return render.Report(c.stdout, r, c.format, c.colour())
	}
	ctx = context.WithoutCancel(ctx) // a review that was interrupted has a page too
	if c.reviewed.Kind != "patch" {
		c.reviewed = w.Reviewed(ctx, r)
	}
	page, err := app.HTML(ctx, r, c.reviewed)
	if err == nil {
		_, err = c.stdout.Write(page)
	}
	return err
}

// findReview returns a review of any change by its id, or a part of it.
func findReview(ctx context.Context, w *app.Workspace, id string) (*report.Report, error) {
	r, err := journal.Find(ctx, w.Store, id)
	if !errors.Is(err, fs.ErrNotExist) {
		return r, err
	}
	// It may be running, or have died without a report.
	_, state, err := findChangeOf(ctx, w, id)
	switch {
	case err != nil:
		return nil, err
	case state == nil:
		return nil, fmt.Errorf("no review has the id %q; lensgate history --all lists them", id)
	case strings.Contains(state.Running, id):
		return nil, fmt.Errorf("%w: review %s is still running; lensgate wait picks up its result",
			journal.ErrBusy, state.Running)
	}
	return reviewWithID(state, id), nil
}

// reviewWithID returns a change's first finished review whose id contains id, or nil.
func reviewWithID(state *journal.State, id string) *report.Report {
	for _, r := range state.Reviews {
		if strings.Contains(r.ID, id) {
			return r
		}
	}
	return nil
}

// findChangeOf returns the change that a review belongs to, or nil.
func findChangeOf(ctx context.Context, w *app.Workspace, id string) (*journal.Journal, *journal.State, error) {
	journals, err := w.Journals(ctx)
	if err != nil || id == "" {
		return nil, nil, err
	}
	for _, j := range journals {
		state, err := j.Load(ctx)
		if err != nil {
			return nil, nil, err
		}
		if strings.Contains(state.Running, id) || reviewWithID(state, id) != nil {
			return j, state, nil
		}
	}
	return nil, nil, nil
}

// newestReview returns the repository's latest review, or nil.
func newestReview(ctx context.Context, w *app.Workspace) (latest *report.Report, err error) {
	states, err := allStates(ctx, w)
	for _, state := range states {
		if r := state.Latest(); r != nil && (latest == nil || r.ID > latest.ID) {
			latest = r
		}
	}
	return latest, err
}

func allStates(ctx context.Context, w *app.Workspace) ([]*journal.State, error) {
	journals, err := w.Journals(ctx)
	if err != nil {
		return nil, err
	}
	states := make([]*journal.State, len(journals))
	for i, j := range journals {
		states[i], err = j.Load(ctx)
		if err != nil {
			return nil, err
		}
	}
	return states, nil
}
