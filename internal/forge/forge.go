// Package forge is what lensgate needs of a code host, in terms that fit any of them.
// Each host has a package below this one, and passes the suite in testkit/forgetest.
package forge

import (
	"context"
	"errors"
	"regexp"
	"strings"
)

// A Forge is one repository on a code host. It may also be a [Checker] or a [Recorder].
//
// A call that adds a comment or a review is not repeated after a lost answer, since it
// may have been carried out. The caller looks for what it wrote, and then tries again.
type Forge interface {
	Pulls
	Statuses
	Comments
	Threads
	Approvals

	// Self returns the login that the token acts as, or "" if the forge does not say.
	Self(ctx context.Context) string
	// CanWrite reports whether a user may push to the repository.
	CanWrite(ctx context.Context, login string) (bool, error)
	// MaxText is the most bytes that a comment, a description or a check's text may have.
	MaxText() int
}

// An error of a forge may be one of these. Any other may be temporary, and the write may have been carried out.
var (
	// ErrForbidden means that the token lacks a right.
	ErrForbidden = errors.New("the token may not do that")
	// ErrRejected means that the forge will not take what was sent, and stored none of it.
	ErrRejected = errors.New("the forge rejected it")
)

// IsRefusal reports whether trying the same call again cannot help.
func IsRefusal(err error) bool { return errors.Is(err, ErrForbidden) || errors.Is(err, ErrRejected) }

var commitID = regexp.MustCompile(`^[0-9a-f]{40}([0-9a-f]{24})?$`)

// IsCommit reports whether s is a whole commit id.
func IsCommit(s string) bool { return commitID.MatchString(s) && strings.Trim(s, "0") != "" }

// CommitOrNone keeps what is not a commit id from reaching git's command line.
func CommitOrNone(s string) string {
	if IsCommit(s) {
		return s
	}
	return ""
}

// A Commit is a commit's id and message.
type Commit struct{ ID, Message string }

// A Comparer works out what a clone with no history cannot.
type Comparer interface {
	// Compare returns the merge base of two commits, or "" if they have none, and the
	// commits that only head has, oldest first. It may list only some of those.
	Compare(ctx context.Context, base, head string) (fork string, commits []Commit, err error)
}
