package hosted

import (
	"context"
	"errors"
	"slices"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/app/config"
	"github.com/lensgate/lensgate/internal/forge"
	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/internal/state/store"
	"github.com/lensgate/lensgate/pipeline"
)

// fileWalkthrough records the description's walkthrough, unless it is the one that was recorded last.
// A description can be edited by several people, so nobody is named as its author.
func (r *run) fileWalkthrough(ctx context.Context) error {
	if r.pull == nil || r.event.Kind == forge.Queued && r.Carrier == nil {
		return nil
	}
	state, err := r.engine.Journal.Load(ctx)
	if err != nil {
		return err
	}
	file, found := config.WalkthroughIn(r.pull.Description())
	switch {
	case !found && state.Regions.Source != "":
		return r.engine.Journal.Append(ctx, journal.Declared{})
	case !found:
	case app.SourceOf(file) != state.Regions.Source:
		notes, err := r.engine.FileWalkthrough(ctx, r.target, file, "")
		if store.IsFailure(err) {
			return err
		}
		if err != nil {
			r.warn("the walkthrough was refused, and any earlier one stands: %v", err)
		}
		for _, note := range notes {
			r.Log(pipeline.Event{Detail: note})
		}
	case state.Regions.Refusal != "":
		r.warn("the walkthrough was refused, and any earlier one stands: %s", state.Regions.Refusal)
	}
	return nil
}

// walkthroughChangedSince reports whether a region's id may have come to mean other files since a comment was written.
func (r *run) walkthroughChangedSince(state *journal.State, comment forge.Comment) bool {
	if r.isTrigger(comment) {
		return !sameWalkthrough(r.event.Blocks, r.pull.Description())
	}
	return slices.ContainsFunc(state.Events, func(e journal.Event) bool {
		declared, ok := e.(journal.Declared)
		return ok && declared.At.After(comment.At)
	})
}

// markRegion returns the event of a command about a region.
func (r *run) markRegion(
	ctx context.Context, state *journal.State, verb app.MarkVerb, id, text string, comment forge.Comment,
) ([]journal.Event, error) {
	if verb == app.MarkSignOff && r.walkthroughChangedSince(state, comment) {
		return nil, errors.New("the walkthrough changed after the comment was written; read it, and comment again")
	}
	m, err := r.engine.Regions(ctx, r.target)
	if err != nil {
		return nil, err
	}
	event, err := m.Mark(verb, id, text, stampOf(comment))
	if err != nil {
		return nil, err
	}
	return []journal.Event{event}, nil
}

func sameWalkthrough(a, b string) bool {
	x, _ := config.WalkthroughIn(a)
	y, _ := config.WalkthroughIn(b)
	return app.SourceOf(x) == app.SourceOf(y)
}
