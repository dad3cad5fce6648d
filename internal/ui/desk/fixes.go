package desk

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/pipeline"
)

// A Fix is one run of the fix command, as the journal has it.
type Fix struct {
	// FixEnded has only the id while the fix is running.
	journal.FixEnded
	Started time.Time
	Running bool
}

// Recorded reports whether it is known what the fix did to the work tree.
func (f Fix) Recorded() bool { return f.Before != "" && f.After != "" }

// Edited reports whether the fix is known to have changed a file.
func (f Fix) Edited() bool { return f.Recorded() && f.Before != f.After }

// Fixes lists a change's runs of the fix command, oldest first, wherever they were started.
func Fixes(state *journal.State) (fixes []Fix) {
	for _, event := range state.Events {
		switch e := event.(type) {
		case journal.FixStarted:
			fix := Fix{FixEnded: journal.FixEnded{ID: e.ID}, Started: e.At, Running: state.Running == e.ID}
			if !fix.Running {
				fix.Failure = "its process ended before the fix command did"
			}
			fixes = append(fixes, fix)
		case journal.FixEnded:
			i := slices.IndexFunc(fixes, func(f Fix) bool { return f.ID == e.ID })
			if i >= 0 {
				fixes[i].FixEnded = e
			}
		}
	}
	return fixes
}

// Edits returns the files that a fix changed, with their secrets masked. A file that is
// binary, or past the size of a page, has no hunks.
func (d *Desk) Edits(ctx context.Context, fix Fix) ([]*diff.File, error) {
	room := 256 << 10
	files, err := d.Repo.DiffTrees(ctx, fix.Before, fix.After, func(f *diff.File) error {
		binary := slices.ContainsFunc(f.Hunks, func(h diff.Hunk) bool { return strings.Contains(h.Body, "\x00") })
		if binary || f.Size > room {
			f.Hunks = nil
		} else {
			room -= f.Size
		}
		return nil
	})
	if err != nil {
		return nil, errors.New("its edits cannot be shown: " +
			"git has dropped the copies of the files, or they were made in another clone")
	}
	masked, err := app.Masked(ctx, files)
	for _, f := range files {
		f.Hunks = masked[f.Path]
	}
	return files, err
}

// Fix gives the last review's findings to the fix command of the user's own config. If that
// edits the work tree, the desk switches to all of the work, and reviews it.
func (d *Desk) Fix(ctx context.Context) error {
	if d.Config.Review.FixCommand == "" || !d.CanEdit() || d.requireCheckedOut(ctx) != nil {
		return errors.New("a fix needs this branch checked out, and review.fix_command in your own config; " +
			"lensgate show --brief prints the brief")
	}
	return d.start(Run{Fix: true}, func(e *app.Engine) error {
		fix, err := d.runFixer(ctx, e)
		changedNothing := fix.Recorded() && !fix.Edited()
		if err != nil || changedNothing {
			return err
		}
		if err := d.Choose(ctx, AllWork); err != nil || fix.Failure != "" {
			return err
		}
		target, err := d.Resolve(ctx)
		if err != nil {
			return err
		}
		d.updateRun(func(r *Run) { *r = Run{Running: true} })
		return d.review(ctx, e, app.Job{Target: target}, false, func() {})
	})
}

// runFixer returns the fix as it was recorded. How the command itself failed is in that record.
func (d *Desk) runFixer(ctx context.Context, e *app.Engine) (Fix, error) {
	command := app.CommandFixer(d.Config.Review.FixCommand, d.Root(), d.Env, func(line string) {
		e.Progress(pipeline.Event{Detail: line})
	})
	ran := false
	fixErr := e.Fix(ctx, func(ctx context.Context, brief string) (map[string]string, error) {
		ran = true
		return command(ctx, brief)
	})
	if !ran {
		return Fix{}, fixErr
	}
	state, err := e.Journal.Load(ctx)
	if err != nil {
		return Fix{}, fmt.Errorf("read what the fix did: %w", err)
	}
	fixes := Fixes(state)
	if len(fixes) == 0 {
		return Fix{}, errors.Join(errors.New("the fix was not recorded"), fixErr)
	}
	return fixes[len(fixes)-1], nil
}

// Apply makes a finding's edit in the work tree, and switches to all of the work, which has it.
func (d *Desk) Apply(ctx context.Context, finding string) (app.Applied, error) {
	if !d.CanEdit() {
		return app.Applied{}, errors.New("this change is not the one that is checked out, so its edits cannot be made here")
	}
	if err := d.requireCheckedOut(ctx); err != nil {
		return app.Applied{}, err
	}
	edit, err := d.Engine().Apply(ctx, d.Root(), finding)
	if err != nil {
		return edit, err
	}
	return edit, d.Choose(ctx, AllWork)
}
