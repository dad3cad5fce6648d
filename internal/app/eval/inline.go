package eval

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/internal/app"
)

// buildInline makes a case of its own files. In each, a line that starts with + is added by
// the change, and one that starts with - is removed.
func (w writtenCase) buildInline() (Case, error) {
	var patch bytes.Buffer
	base := mapTree{}
	after := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(w.Files)) {
		file := readInlineFile(w.Files[name])
		if len(file.before) > 0 {
			base[name] = strings.Join(file.before, "")
		}
		after[name] = file.after
		if file.changed {
			patch.WriteString(file.patch(name))
		}
	}
	open := func(context.Context) (app.Target, func(), error) {
		return app.Patch(w.Name, bytes.NewReader(patch.Bytes()), base), func() {}, nil
	}
	c := Case{Name: w.Name, Goal: w.Goal, open: open}
	if patch.Len() == 0 {
		return c, errors.New("it needs a file with a line that starts with + or -, or else repository and commit")
	}
	var err error
	c.Labels, err = w.labels(after)
	return c, err
}

// An inlineFile is one file of a case. Every line has its line ending.
type inlineFile struct {
	before, after []string
	hunk          []string // all the lines, each starting with +, - or a space
	changed       bool
}

func readInlineFile(text string) inlineFile {
	var file inlineFile
	for line := range strings.Lines(strings.TrimRight(text, "\n") + "\n") {
		if line[0] == '+' || line[0] == '-' {
			file.changed = true
		} else {
			line = " " + line
		}
		file.hunk = append(file.hunk, line)
		if line[0] != '+' {
			file.before = append(file.before, line[1:])
		}
		if line[0] != '-' {
			file.after = append(file.after, line[1:])
		}
	}
	return file
}

// patch returns the file's diff, as one hunk.
func (f inlineFile) patch(name string) string {
	oldCount, newCount := len(f.before), len(f.after)
	oldName := "/dev/null"
	if oldCount > 0 {
		oldName = "a/" + name
	}
	// A side with no lines starts at 0.
	return fmt.Sprintf("--- %s\n+++ b/%s\n@@ -%d,%d +%d,%d @@\n%s",
		oldName, name, min(oldCount, 1), oldCount, min(newCount, 1), newCount, strings.Join(f.hunk, ""))
}

// A mapTree is a tree that has the text of each file, by path.
type mapTree map[string]string

func (m mapTree) Paths() ([]string, error) { return slices.Sorted(maps.Keys(m)), nil }

func (m mapTree) Read(name string, limit int) ([]byte, error) {
	text, ok := m[name]
	if !ok {
		return nil, fs.ErrNotExist
	}
	return []byte(text[:min(len(text), limit)]), nil
}

// Blobs lets the index see the files that a case leaves alone.
func (m mapTree) Blobs() (map[string]string, error) {
	ids := map[string]string{}
	for name, text := range m {
		ids[name] = fmt.Sprintf("%x", sha256.Sum256([]byte(text)))
	}
	return ids, nil
}
