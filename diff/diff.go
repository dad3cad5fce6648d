// Package diff describes a change: its files, their hunks and the trees on
// either side. It also reads a change from a unified patch.
package diff

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"
)

// A Change is the set of files that differ between two trees.
type Change struct {
	Files []*File

	// Base and Head may be nil, or lack files, where only a patch is known.
	Base, Head Tree

	BaseCommit, HeadCommit string
	Commits                []Commit // oldest first

	// State identifies everything on the head side, changed or not. It is the
	// same for a work tree and for the commit later made from it.
	State string

	// Untracked names files that git does not know, and so are in no diff.
	Untracked []string
}

// A Commit is one commit of a change.
type Commit struct{ ID, Message string }

// A Tree gives read access to one side of a change.
type Tree interface {
	// Paths lists every file, with forward slashes.
	Paths() ([]string, error)
	// Read returns at most limit bytes of a file. It returns [io/fs.ErrNotExist]
	// for a missing file and [ErrLink] for a link, which it never follows.
	Read(path string, limit int) ([]byte, error)
}

// ErrLink is returned by [Tree.Read] for a symbolic link.
var ErrLink = errors.New("is a symbolic link")

// A Kind says what happened to a file.
type Kind string

// The kinds of file change.
const (
	Added       Kind = "added"
	Modified    Kind = "modified"
	Deleted     Kind = "deleted"
	Renamed     Kind = "renamed"
	Copied      Kind = "copied"
	TypeChanged Kind = "type-changed"
)

// A File is one changed path.
type File struct {
	Path    string // for a deleted file, where it was
	OldPath string // set for a rename or a copy
	Kind    Kind

	OldMode, NewMode string // git's octal modes, where known
	OldBlob, NewBlob string // git's object ids, where known

	// Opaque is set when the patch says that the file changed but not how.
	Opaque bool

	Added, Deleted int // lines
	Size           int // bytes of hunk text, whether or not Hunks holds it
	Hunks          []Hunk

	// Encoding names what Hunks were decoded from, and is "" for UTF-8. Like the
	// next three, it is set by the source of a change and never by [Parse].
	Encoding string
	// Omitted has added lines that are left out of Hunks, such as a notebook's
	// outputs. Only rules read them.
	Omitted []Hunk
	// Note tells a lens and the ledger what the hunks do not show. Warning tells
	// the user what may have been misread; it completes the sentence "The file is …".
	Note, Warning string

	// Digest identifies what was done to the file. It survives dropping Hunks.
	Digest string
}

// Content identifies what the change does. Commit messages, commit ids and
// files that the change leaves alone play no part in it.
func (c *Change) Content() string {
	digests := make([]string, len(c.Files))
	for i, f := range c.Files {
		digests[i] = f.Digest
	}
	slices.Sort(digests)
	return digest(digests...)
}

func digest(parts ...string) string {
	h := sha256.New()
	for _, p := range parts {
		_, _ = fmt.Fprintf(h, "%d:%s", len(p), p)
	}
	return hex.EncodeToString(h.Sum(nil)[:16])
}

// A Hunk is a run of changed lines with the lines around them.
type Hunk struct {
	OldStart, NewStart int
	Section            string // the enclosing declaration, as git guessed it

	// Body holds the lines, each led by ' ', '+' or '-' and ended by '\n'.
	Body string

	// Revision counts the earlier commits of a patch series that touched this
	// file. Line numbers are those of the hunk's own revision.
	Revision int
}

// A Line is one line of a hunk.
type Line struct {
	Op       byte // ' ', '+' or '-'
	Old, New int  // on a side that lacks the line, the number of the next one
	Text     string
}

// Lines yields the hunk's lines in order.
func (h Hunk) Lines() iter.Seq[Line] {
	return func(yield func(Line) bool) {
		oldLine, newLine := h.OldStart, h.NewStart
		for raw := range strings.Lines(h.Body) {
			line := Line{Op: raw[0], Old: oldLine, New: newLine, Text: strings.TrimSuffix(raw[1:], "\n")}
			if !yield(line) {
				return
			}
			if line.Op != '+' {
				oldLine++
			}
			if line.Op != '-' {
				newLine++
			}
		}
	}
}

// Text makes s valid UTF-8 by spelling each stray byte as \xNN, so that two
// different inputs stay different. Paths in a [File] are already in this form.
func Text(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	var b strings.Builder
	for len(s) > 0 {
		r, n := utf8.DecodeRuneInString(s)
		if r == utf8.RuneError && n == 1 {
			fmt.Fprintf(&b, `\x%02X`, s[0])
		} else {
			b.WriteString(s[:n])
		}
		s = s[n:]
	}
	return b.String()
}
