package objects

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"sync"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/review/decode"
	"github.com/lensgate/lensgate/internal/review/linediff"
	"github.com/lensgate/lensgate/pipeline"
)

// largestFile is the most of one file that is held in memory.
const largestFile = 64 << 20

// Between returns the change from base, or from nothing if base is "", to head.
func (r *Remote) Between(ctx context.Context, base, head string) (pipeline.Source, error) {
	commits, err := r.Log(ctx, base, head)
	change := diff.Change{BaseCommit: base, HeadCommit: head, Commits: commits}
	return &source{remote: r, change: change, base: r.tree(base), head: r.tree(head)}, err
}

type source struct {
	remote     *Remote
	change     diff.Change
	base, head tree
}

// An edit is one section of a patch. A side that is absent has the empty mode.
type edit struct {
	path, oldPath string // oldPath is set for a rename
	from, to      entry
}

// Collect writes each edit as git would and parses that, so that a file has the
// same digest as it has when the git program is the source.
func (s *source) Collect(ctx context.Context, visit func(diff.Tree, *diff.File) error) (*diff.Change, error) {
	edits, err := s.edits()
	if err != nil {
		return nil, err
	}
	out, in := io.Pipe()
	done := make(chan struct{})
	var storageLock sync.Mutex // go-git's storage is not safe for two goroutines
	go func() {
		defer close(done)
		var err error
		for i := 0; i < len(edits) && err == nil; i++ {
			storageLock.Lock()
			var section *bytes.Buffer
			section, err = s.writeSection(edits[i])
			storageLock.Unlock()
			if err == nil {
				_, err = section.WriteTo(in)
			}
			err = cmp.Or(err, context.Cause(ctx))
		}
		in.CloseWithError(err)
	}()

	change := s.change
	change.Base, change.Head = decode.Tree(s.base), decode.Tree(s.head)
	change.Files, err = diff.Parse(out, func(f *diff.File) error {
		storageLock.Lock()
		defer storageLock.Unlock()
		decode.File(f, s.base, s.head)
		return visit(change.Base, f)
	})
	_ = out.Close()
	<-done
	return &change, err
}

func (s *source) edits() ([]edit, error) {
	before, err := s.base.entries()
	if err != nil {
		return nil, err
	}
	after, err := s.head.entries()
	if err != nil {
		return nil, err
	}
	var edits, added, deleted []edit
	for _, path := range slices.Sorted(maps.Keys(before)) {
		from, to := before[path], after[path]
		changesType := from.mode.IsFile() != to.mode.IsFile() || (from.mode == filemode.Symlink) != (to.mode == filemode.Symlink)
		switch {
		case to.mode == filemode.Empty:
			deleted = append(deleted, edit{path: path, from: from})
		case changesType: // Git writes this as a deletion and an addition.
			edits = append(edits, edit{path: path, from: from}, edit{path: path, to: to})
		case from != to:
			edits = append(edits, edit{path: path, from: from, to: to})
		}
	}
	for _, path := range slices.Sorted(maps.Keys(after)) {
		if before[path].mode == filemode.Empty {
			added = append(added, edit{path: path, to: after[path]})
		}
	}
	paired, err := s.pairRenames(deleted, added)
	edits = append(edits, paired...)
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Compare(a.path, b.path) })
	return edits, err
}

func (s *source) writeSection(e edit) (*bytes.Buffer, error) {
	b := &bytes.Buffer{}
	oldName, newName := strconv.Quote("a/"+cmp.Or(e.oldPath, e.path)), strconv.Quote("b/"+e.path)
	fmt.Fprintf(b, "diff --git %s %s\n", oldName, newName)
	sharedMode := ""
	from, to := uint32(e.from.mode), uint32(e.to.mode)
	switch {
	case from == 0:
		fmt.Fprintf(b, "new file mode %o\n", to)
	case to == 0:
		fmt.Fprintf(b, "deleted file mode %o\n", from)
	case from != to:
		fmt.Fprintf(b, "old mode %o\nnew mode %o\n", from, to)
	default:
		sharedMode = fmt.Sprintf(" %o", to)
	}
	if e.oldPath != "" {
		fmt.Fprintf(b, "rename from %q\nrename to %q\n", e.oldPath, e.path)
	}
	if e.from.id == e.to.id {
		return b, nil
	}
	fmt.Fprintf(b, "index %s..%s%s\n", e.from.id, e.to.id, sharedMode)

	before, err := s.remote.content(e.from, largestFile+1)
	if err != nil {
		return nil, err
	}
	after, err := s.remote.content(e.to, largestFile+1)
	if len(before)+len(after) > 0 {
		fmt.Fprintf(b, "--- %s\n+++ %s\n", oldName, newName)
		// A file cut short is shown as wholly replaced. That is far past what a
		// review takes, so it ends as skipped by a rule or as refused, never as read.
		cutShort := max(len(before), len(after)) > largestFile
		for _, h := range linediff.Hunks(before, after, cutShort) {
			writeHunk(b, h)
		}
	}
	return b, err
}

func writeHunk(b *bytes.Buffer, h diff.Hunk) {
	olds, news := 0, 0
	for line := range h.Lines() {
		if line.Op != '+' {
			olds++
		}
		if line.Op != '-' {
			news++
		}
	}
	fmt.Fprintf(b, "@@ -%d,%d +%d,%d @@ %s\n", h.OldStart, olds, h.NewStart, news, h.Section)
	b.WriteString(h.Body)
}
