package forge

import (
	"context"
	"errors"
	"time"
)

// A Recorder is a forge without check runs on which lensgate can still leave a record for its
// next run. A status cannot be edited and names who set it, so a status vouches for the record,
// and the record itself may be kept where others could change it.
type Recorder interface {
	// OwnStatuses lists the statuses of one name that the token's own account has set on a
	// commit, oldest first, with those that later ones replaced.
	OwnStatuses(ctx context.Context, commit, name string) ([]PostedStatus, error)
	// Keep stores up to 64 KB of ASCII text without notifying anyone, and returns an address of at
	// most 80 bytes, without spaces. name is that of the status which will vouch for it.
	Keep(ctx context.Context, commit, name, text string) (address string, err error)
	// Kept returns the text at an address, or [ErrGone].
	Kept(ctx context.Context, commit, address string) (string, error)
}

// ErrGone means that what was kept has been removed.
var ErrGone = errors.New("it is no longer there")

// A PostedStatus is a status's text, and when it was set by the forge's clock.
type PostedStatus struct {
	Text string
	At   time.Time
}

// A HeadLister is a forge that remembers where a pull request has been, force-pushes included.
type HeadLister interface {
	// FormerHeads lists commits that were once the head, newest first. It may include the present one.
	FormerHeads(ctx context.Context, number int) ([]string, error)
}

// A Timeline is a forge that knows the order of a pull request's comments, labels and pushes.
type Timeline interface {
	// MovedSince reports whether the pull request was pushed to, or given another base, after some moment.
	MovedSince(ctx context.Context, number int, since Moment) (bool, error)
}

// A Moment is when a comment was written or a label was set.
type Moment struct {
	// ID is that of the comment or the labelling, for a forge that numbers these and its pushes in one sequence.
	ID int64
	At time.Time // by the forge's clock
}
