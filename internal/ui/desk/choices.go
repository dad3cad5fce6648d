package desk

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/review/git"
)

// A Choice is a part of the work that a reader can switch to, such as the commits or what is staged.
type Choice struct {
	Name, Label string
	Chosen      bool

	resolve func(context.Context) (app.Target, error)
}

// The names of the choices.
const (
	AllWork  = "work"
	Commits  = "commits"
	Staged   = "staged"
	Unstaged = "unstaged"
	named    = "named" // the range or the patch of the command line
)

type choices struct {
	mu      sync.Mutex
	offered []Choice
	chosen  string
}

// OfferChoices sets up the choices for the checked-out branch, and selects the one named first. If Resolve
// is set already, its change is offered under label, and is selected instead.
func (d *Desk) OfferChoices(ctx context.Context, first, label string) error {
	c := &d.background.choices
	checkedOut := d.requireCheckedOut(ctx) == nil
	work := d.Work
	given := d.Resolve
	if given != nil {
		target, err := given(ctx)
		if err != nil {
			return err
		}
		c.offered = []Choice{{Name: named, Label: label, resolve: given}}
		first = named
		checkedOut = checkedOut && !target.Aside && target.Kind == git.KindRange
		// The work starts where the range does, which need not be on the base branch.
		work = func(ctx context.Context) (app.Target, error) {
			target, err := given(ctx)
			if err != nil {
				return target, err
			}
			return d.Target(d.Repo.Work(target.Source.(*git.Source).Base)), nil
		}
	} else if first == AllWork && d.Repo.Root == "" { // A bare repository has only commits.
		c.offered = []Choice{{Name: Commits, Label: "Commits only", resolve: d.commits}}
		first = Commits
	}
	offer := func(name, label string, resolve func(context.Context) (app.Target, error)) {
		c.offered = append(c.offered, Choice{Name: name, Label: label, resolve: func(ctx context.Context) (app.Target, error) {
			if err := d.requireCheckedOut(ctx); err != nil {
				return app.Target{}, err
			}
			return resolve(ctx)
		}})
	}
	if checkedOut {
		offer(AllWork, "All your work", func(ctx context.Context) (app.Target, error) { return d.allWork(ctx, work) })
		if first != named {
			offer(Commits, "Commits only", d.commits)
		}
		offer(Staged, "Staged only", func(context.Context) (app.Target, error) { return d.Target(d.Repo.Staged()), nil })
		offer(Unstaged, "Unstaged only", func(context.Context) (app.Target, error) { return d.Target(d.Repo.Unstaged()), nil })
	}
	d.Resolve = func(ctx context.Context) (app.Target, error) { return d.Chosen().resolve(ctx) }
	return d.Choose(ctx, first)
}

// requireCheckedOut returns an error unless the work tree is that of the desk's branch.
func (d *Desk) requireCheckedOut(ctx context.Context) error {
	if d.Repo == nil || d.Repo.Root == "" {
		return fmt.Errorf("there is no work tree of %s here", d.Branch)
	}
	now := d.Workspace.Branch(ctx)
	if now != d.Branch {
		return fmt.Errorf("this console is for %s, and %s is checked out now; start it again", d.Branch, now)
	}
	return nil
}

// allWork gives the commits themselves while nothing is uncommitted, so that a review names its commit.
func (d *Desk) allWork(ctx context.Context, work func(context.Context) (app.Target, error)) (app.Target, error) {
	target, err := work(ctx)
	if err != nil {
		return target, err
	}
	base := target.Source.(*git.Source).Base
	head := d.Repo.Commit(ctx, "HEAD")
	if base == "" || base == head {
		return target, nil
	}
	uncommitted, err := d.Engine().Subject(ctx, d.Target(d.Repo.Work("")))
	if err != nil || len(uncommitted.Files) > 0 {
		return target, err
	}
	return d.Target(d.Repo.Commits(base, head)), nil
}

// commits returns what lensgate gate answers for, if that is commits.
func (d *Desk) commits(ctx context.Context) (app.Target, error) {
	head, err := d.Head(ctx, d.Branch)
	if err != nil {
		return app.Target{}, err
	}
	if head.Head == "" || head.Guessed {
		return app.Target{}, fmt.Errorf(
			"%s has no commits beyond a base branch; name some with lensgate serve --range BASE...HEAD", d.Branch)
	}
	return d.Target(head.Source), nil
}

// Choices lists what the reader can switch between.
func (d *Desk) Choices() []Choice {
	c := &d.background.choices
	c.mu.Lock()
	defer c.mu.Unlock()
	list := slices.Clone(c.offered)
	for i := range list {
		list[i].Chosen = list[i].Name == c.chosen
	}
	return list
}

// Chosen returns the choice in force.
func (d *Desk) Chosen() Choice {
	for _, choice := range d.Choices() {
		if choice.Chosen {
			return choice
		}
	}
	return Choice{}
}

// Choose switches to a choice by its name, unless that has no change to give.
func (d *Desk) Choose(ctx context.Context, name string) error {
	list := d.Choices()
	i := slices.IndexFunc(list, func(choice Choice) bool { return choice.Name == name })
	if i < 0 {
		return fmt.Errorf("%.40q is not among the changes that can be shown here", name)
	}
	if _, err := list[i].resolve(ctx); err != nil {
		return err
	}
	c := &d.background.choices
	c.mu.Lock()
	defer c.mu.Unlock()
	c.chosen = name
	return nil
}

// CanEdit reports whether edits to the work tree are edits to this change.
func (d *Desk) CanEdit() bool {
	return slices.ContainsFunc(d.Choices(), func(choice Choice) bool { return choice.Name == AllWork })
}

// IsSelection reports whether a target is something other than the branch's commits or all of its work.
func (d *Desk) IsSelection(ctx context.Context, t app.Target) bool {
	if t.Aside || t.Kind == git.KindStaged || t.Kind == git.KindUnstaged {
		return true
	}
	source, fromGit := t.Source.(*git.Source)
	head, err := d.Head(ctx, d.Branch)
	isBaseKnown := err == nil && head.Head != "" && !head.Guessed
	return fromGit && isBaseKnown && head.Base != source.Base
}

// Fingerprint returns a text that changes whenever a target's content does. For commits and for
// all of one's work, its cost does not grow with what is committed.
func (d *Desk) Fingerprint(ctx context.Context, t app.Target) (string, error) {
	prefix := t.Kind + " "
	source, _ := t.Source.(*git.Source)
	switch {
	case source == nil:
		return prefix, nil // A patch does not change.
	case source.Kind == git.KindRange:
		return prefix + source.Base + " " + source.Head, nil
	case source.Kind == git.KindWork:
		prefix += source.Base + " "
		t = d.Target(d.Repo.Work(""))
	}
	subject, err := d.Engine().Subject(ctx, t)
	return prefix + d.Repo.Commit(ctx, "HEAD") + " " + subject.Content, err
}
