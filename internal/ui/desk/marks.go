package desk

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/lensgate/lensgate/internal/index/order"
	"github.com/lensgate/lensgate/internal/ui/render"
)

// A Set is one kind of mark. Each mark is a record of its own, so that two processes cannot undo each other's.
type Set string

// The sets.
const (
	Read  Set = "read"  // of hunks
	Seen  Set = "seen"  // of comments
	Flags Set = "flags" // the ones below
)

// The flags.
const (
	Focus = "focus" // The console shows one step at a time.
	Split = "split" // The console shows old lines beside new ones.

	beingRead = "reading" // The reader has said that they are reading the change.
	// captureOffered, followed by a pull request's number, says that the reader was told how to keep its threads.
	captureOffered = "offered"
)

// Marks returns a set. With an error the set is unknown, and must not be taken for empty.
func (d *Desk) Marks(ctx context.Context, set Set) (map[string]bool, error) {
	keys, err := d.Store.List(ctx, d.prefix+string(set)+"/")
	marks := map[string]bool{}
	for _, key := range keys {
		marks[path.Base(key)] = true
	}
	return marks, err
}

// Mark sets or clears marks.
func (d *Desk) Mark(ctx context.Context, set Set, on bool, ids ...string) (err error) {
	for _, id := range ids {
		key := d.prefix + string(set) + "/" + id
		switch {
		case !fs.ValidPath(id) || strings.ContainsAny(id, "/.") || len(id) > 64:
			err = fmt.Errorf("%.80q is not an id", id)
		case on:
			err = errors.Join(err, d.Store.Put(ctx, key, nil))
		default:
			err = errors.Join(err, d.Store.Delete(ctx, key))
		}
	}
	return err
}

// Unread narrows a snapshot to the hunks that no mark covers. If the marks cannot
// be read, it calls none unread and says so.
func (d *Desk) Unread(ctx context.Context, s *Snapshot) (narrowed *Snapshot, unknown error) {
	read, unknown := d.Marks(ctx, Read)
	n, listing := *s, *s.Listing
	n.Steps = order.Keep(s.Steps, func(p order.Passage) bool { return unknown == nil && !read[p.ID] })
	n.Listing = &listing
	listing.Unread = &render.Unread{ReadState: "known", Unread: order.Count(n.Steps), Of: order.Count(s.Steps)}
	if unknown != nil {
		listing.Unread.ReadState = "unknown"
	}
	left := map[string]bool{}
	for _, step := range n.Steps {
		for _, p := range step.Passages {
			left[p.File] = true
		}
	}
	listing.Order = order.Narrowed(listing.Order, n.Steps)
	listing.Files = []render.ListedFile{}
	for _, f := range s.Listing.Files {
		if left[f.Path] {
			listing.Files = append(listing.Files, f)
		}
	}
	return &n, unknown
}
