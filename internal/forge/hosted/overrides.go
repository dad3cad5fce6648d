package hosted

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/gate"
	"github.com/lensgate/lensgate/internal/app/config"
	"github.com/lensgate/lensgate/internal/forge"
	"github.com/lensgate/lensgate/internal/forge/overrides"
	"github.com/lensgate/lensgate/internal/review/regions"
	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/report"
)

// A vetting is what a run needs in order to apply review.overrides.
type vetting struct {
	rules     overrides.Rules
	authority *overrides.Authority // nil if anyone with write access may override
	subject   *gate.Subject        // once it is needed
}

// limitOverrides puts the rules of the config and of the job in force. Neither can loosen the other.
func (r *run) limitOverrides() {
	names := slices.Concat(r.engine.Config.Review.Overrides, r.Overrides)
	rules := overrides.Rules{
		NotAuthor:  slices.Contains(names, config.NotAuthor),
		CodeOwners: slices.Contains(names, config.CodeOwners),
	}
	if rules == (overrides.Rules{}) {
		return
	}
	people, _ := r.Forge.(forge.People)
	r.vetting = vetting{rules: rules, authority: overrides.New(rules, people, r.pull, r.trusted)}
	r.engine.Journal.CountOnly(nil)
}

// admitDecisions returns an error unless the author of a comment has a say in the decisions that it makes.
func (r *run) admitDecisions(ctx context.Context, state *journal.State, events []journal.Event) error {
	for _, event := range events {
		if r.vetting.authority == nil || !journal.IsReleasingDecision(event) {
			continue
		}
		files, err := r.filesOf(ctx, state, event)
		if err == nil {
			err = r.admitDecision(ctx, event, files)
		}
		if errors.As(err, new(overrides.Refusal)) {
			return invalidCommand{err}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *run) admitDecision(ctx context.Context, event journal.Event, files []string) error {
	stamp := event.Stamped()
	if stamp.Comment == 0 || r.pull == nil {
		return errors.New("review.overrides takes only a comment on the pull request, whose author is known")
	}
	byBot := slices.ContainsFunc(r.received, func(h receivedComment) bool { return h.Author == stamp.By && h.Bot })
	byBot = byBot || strings.HasSuffix(stamp.By, "[bot]") // its comment may have been deleted since
	return r.vetting.authority.Admit(ctx, forge.Person{Login: stamp.By, Bot: byBot}, files)
}

// loadVetted returns the change's state, in which only those decisions count that the rules
// admit now. Each is vetted on every run: the rules come from the base, and an author can
// decide against a lenient base and then point the pull request at a strict one.
func (r *run) loadVetted(ctx context.Context) (*journal.State, error) {
	state, err := r.engine.Journal.Load(ctx)
	if err != nil || r.vetting.authority == nil {
		return state, err
	}
	var counted []journal.Event
	for _, joint := range jointDecisions(state.Events) {
		files, err := r.filesOf(ctx, state, joint[0])
		if err != nil {
			return nil, err
		}
		counted = append(counted, r.vet(ctx, joint, files)...)
	}
	r.engine.Journal.CountOnly(counted)
	return r.engine.Journal.Load(ctx)
}

// jointDecisions groups the decisions that say the same, since several owners may have to.
func jointDecisions(events []journal.Event) (joint [][]journal.Event) {
	place := map[string]int{}
	withdrawals := map[string]int{} // by region
	for _, event := range events {
		var about string
		switch e := event.(type) {
		case journal.Waived:
			about = fmt.Sprintln(e.Finding, e.File, e.Anchor, e.Severity)
		case journal.Allowed:
			about = e.Content
		case journal.Answered:
			about = e.Question
		case journal.SignedOff:
			about = fmt.Sprintln(e.Region, e.Hash, withdrawals[e.Region])
		case journal.Unsigned:
			withdrawals[e.Region]++
		}
		if !journal.IsReleasingDecision(event) {
			continue
		}
		key := event.Kind() + " " + about
		if _, known := place[key]; !known {
			place[key] = len(joint)
			joint = append(joint, nil)
		}
		joint[place[key]] = append(joint[place[key]], event)
	}
	return joint
}

// vet returns those events of a joint decision that count, and warns if none does.
func (r *run) vet(ctx context.Context, joint []journal.Event, files []string) []journal.Event {
	var admitted []journal.Event
	var logins []string
	var problem error
	for _, event := range joint {
		if err := r.admitDecision(ctx, event, files); err != nil {
			problem = err
			continue
		}
		admitted = append(admitted, event)
		logins = append(logins, event.Stamped().By)
	}
	last := joint[len(joint)-1]
	if len(admitted) > 0 {
		last = admitted[len(admitted)-1]
		problem = r.vetting.authority.CheckEnough(ctx, logins, files)
	}
	if problem == nil {
		return admitted
	}
	// An override of other content would not have counted anyway, so it needs no warning.
	allowed, isOverride := last.(journal.Allowed)
	if !isOverride || allowed.Content == r.vetting.subject.Content {
		r.warn("%s by %s does not count: %v", nameOf(last), last.Stamped().By, problem)
	}
	return nil
}

func nameOf(event journal.Event) string {
	switch e := event.(type) {
	case journal.Waived:
		return "the waiver of " + e.Finding
	case journal.SignedOff:
		return "the sign-off of " + e.Region
	}
	return "the " + event.Kind()
}

// filesOf returns the files that a decision is about, under their old names too, so that moving
// a file does not take it from its owners. event is nil for a decision on the whole change.
func (r *run) filesOf(ctx context.Context, state *journal.State, event journal.Event) ([]string, error) {
	if r.vetting.subject == nil {
		subject, err := r.engine.Subject(ctx, r.target)
		if err != nil {
			return nil, err
		}
		r.vetting.subject = &subject
	}
	changed := r.vetting.subject.Files
	var files []string
	switch e := event.(type) {
	case journal.Waived:
		now, _ := r.findFinding(ctx, state, e.Finding) // a waiver follows its finding into another file
		files = slices.DeleteFunc([]string{e.File, now.File}, func(file string) bool { return file == "" })
	case journal.SignedOff:
		region, _ := regions.Find(state.Regions.Partition(changed), e.Region) // one that is gone has no files
		files = slices.Clone(region.Files)
	}
	return withOldNames(files, changed), nil
}

// withOldNames adds the other name of each renamed file. If files is empty, it returns all that are changed.
func withOldNames(files []string, changed []report.File) []string {
	wanted := map[string]bool{}
	for _, file := range files {
		wanted[file] = true
	}
	for _, file := range changed {
		if len(wanted) > 0 && !wanted[file.Path] && !wanted[file.OldPath] {
			continue
		}
		files = append(files, file.Path)
		if file.OldPath != "" {
			files = append(files, file.OldPath)
		}
	}
	return files
}

// labelCounts reports whether a label may skip the review, and warns if it may not.
func (r *run) labelCounts(ctx context.Context, label string) bool {
	if r.vetting.authority == nil {
		return true
	}
	err := r.vetLabel(ctx, label)
	if err != nil {
		r.warn("the label %q does not skip the review: %v", label, err)
	}
	return err == nil
}

func (r *run) vetLabel(ctx context.Context, label string) error {
	people, ok := r.Forge.(forge.People)
	if !ok {
		return errors.New("review.overrides needs to know who set it, and this token cannot ask")
	}
	set, err := people.Labeller(ctx, r.pull.Number, label)
	if err != nil {
		return fmt.Errorf("review.overrides needs to know who set it: %w", err)
	}
	person := set.Person
	writes, err := r.Forge.CanWrite(ctx, person.Login)
	switch {
	case err != nil:
		return fmt.Errorf("ask for the permission of %s: %w", person.Login, err)
	case !writes:
		return fmt.Errorf("%s set it, and has no write access; it takes %s", person.Login, r.vetting.rules.WhoCan())
	}
	files, err := r.filesOf(ctx, nil, nil)
	if err != nil {
		return err
	}
	if err := r.vetting.authority.Admit(ctx, person, files); err != nil {
		return err
	}
	// What is in a merge queue has already passed on its own head.
	if r.event.Kind != forge.Queued {
		if err := r.checkUnmovedSinceLabel(ctx, set); err != nil {
			return err
		}
	}
	return r.vetting.authority.CheckEnough(ctx, []string{person.Login}, files)
}

// checkUnmovedSinceLabel returns an error unless the change is the one that a label's setter was looking at.
func (r *run) checkUnmovedSinceLabel(ctx context.Context, set forge.Labelling) error {
	if !r.wasHead(set.At, false) {
		return fmt.Errorf("the head may have moved after %s set it; read the new commits, and set it again", set.Login)
	}
	moved, err := r.movedSince(ctx, set.Moment)
	if err != nil {
		return fmt.Errorf("it is not known whether the head has moved since %s set it: %w", set.Login, err)
	}
	if moved {
		return fmt.Errorf("the head or the base moved after %s set it; read the change as it is now, and set it again", set.Login)
	}
	return nil
}

// noteWhoCan tells the readers of a hold that not every writer can end it.
func (r *run) noteWhoCan() {
	if r.vetting.authority != nil && r.pull != nil && r.Gate.Decision == report.Hold {
		r.Gate.Notes = append(r.Gate.Notes, "waivers and other overrides count only from "+r.vetting.rules.WhoCan())
	}
}
