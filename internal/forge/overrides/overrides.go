// Package overrides says who may override the gate on a pull request: waive a finding,
// allow the change, answer a question, sign a region off, or set a label that skips the review.
package overrides

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/forge"
)

// Rules narrow the people with write access down. Both may apply.
type Rules struct {
	// NotAuthor leaves out whoever opened the change or pushed to it.
	NotAuthor bool
	// CodeOwners leaves out whoever does not own the files.
	CodeOwners bool
}

// A Refusal says that a person may not decide, and who can. Any other error of this
// package means that the forge would not say, so that another try may end otherwise.
type Refusal struct{ error }

func refuse(format string, args ...any) error { return Refusal{fmt.Errorf(format, args...)} }

// An Authority applies the rules to one pull request. It asks the forge each thing once.
type Authority struct {
	rules  Rules
	people forge.People // nil on a forge that cannot say
	pull   *forge.Pull
	base   diff.Tree

	pushers     *answer[[]string]
	owners      *answer[forge.Owners]
	memberships map[membership]answer[bool]
}

type answer[T any] struct {
	value T
	err   error
}

type membership struct{ login, owner string }

// New returns the authority of a pull request. CODEOWNERS is read from base, the tip of
// the branch that it merges into.
func New(rules Rules, people forge.People, pull *forge.Pull, base diff.Tree) *Authority {
	return &Authority{rules: rules, people: people, pull: pull, base: base, memberships: map[membership]answer[bool]{}}
}

// Admit returns nil if a person with write access has a say on at least one of the files.
func (a *Authority) Admit(ctx context.Context, person forge.Person, files []string) error {
	switch {
	case a.people == nil:
		return refuse("review.overrides cannot be checked with this token, so nobody may override the gate")
	case person.Bot:
		// An author can have a job of their own comment for them.
		return refuse("%s is a bot, and review.overrides asks for a person", person.Login)
	}
	if a.rules.NotAuthor {
		if err := a.checkNotAuthor(ctx, person.Login); err != nil {
			return err
		}
	}
	shares, err := a.shares(files)
	if err != nil || len(shares) == 0 {
		return err
	}
	var reasons []error
	for _, share := range shares {
		err := a.checkShare(ctx, person.Login, share)
		if err == nil {
			return nil
		}
		reasons = append(reasons, err)
	}
	return leastCertain(reasons)
}

// CheckEnough returns nil if some admitted people have, between them, a say on all of the files.
func (a *Authority) CheckEnough(ctx context.Context, logins, files []string) error {
	shares, err := a.shares(files)
	if err != nil {
		return err
	}
	for _, share := range shares {
		var reasons []error
		for _, login := range logins {
			reasons = append(reasons, a.checkShare(ctx, login, share))
		}
		if slices.Contains(reasons, nil) {
			continue
		}
		if err := leastCertain(reasons); err != nil && !errors.As(err, new(Refusal)) {
			return err
		}
		return refuse("it also needs the same from %s", share.whoCan())
	}
	return nil
}

// leastCertain returns the first error that is no refusal, or else the first.
func leastCertain(reasons []error) error {
	if len(reasons) == 0 {
		return nil
	}
	i := slices.IndexFunc(reasons, func(err error) bool { return !errors.As(err, new(Refusal)) })
	return reasons[max(i, 0)]
}

const anyOtherWriter = "someone with write access who neither opened this change nor pushed to it"

func (a *Authority) checkNotAuthor(ctx context.Context, login string) error {
	if strings.EqualFold(login, a.pull.Author) {
		return refuse("%s opened this change; by review.overrides, it takes %s", login, anyOtherWriter)
	}
	if a.pushers == nil {
		logins, err := a.people.Pushers(ctx, a.pull.Number)
		a.pushers = &answer[[]string]{logins, err}
	}
	if a.pushers.err != nil {
		return fmt.Errorf("review.overrides needs to know who pushed to this change, and that could not be read: %w",
			a.pushers.err)
	}
	if slices.ContainsFunc(a.pushers.value, func(pusher string) bool { return strings.EqualFold(pusher, login) }) {
		return refuse("%s pushed to this change; by review.overrides, it takes %s", login, anyOtherWriter)
	}
	return nil
}

// WhoCan says in general who may decide.
func (r Rules) WhoCan() string {
	switch {
	case r.CodeOwners && r.NotAuthor:
		return "the files' code owners, unless they opened this change or pushed to it"
	case r.CodeOwners:
		return "the files' code owners"
	}
	return anyOtherWriter
}
