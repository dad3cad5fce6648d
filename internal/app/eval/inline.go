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
	base, after := memory{}, map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(w.Files)) {
		var body, before strings.Builder
		olds, changed := 0, false
		for line := range strings.Lines(strings.TrimRight(w.Files[name], "\n") + "\n") {
			if line[0] != '+' && line[0] != '-' {
				line = " " + line
			}
			changed = changed || line[0] != ' '
			if line[0] != '+' {
				olds++
				before.WriteString(line[1:])
			}
			body.WriteString(line)
			if line[0] != '-' {
				after[name] = append(after[name], line[1:])
			}
		}
		from := "/dev/null"
		if olds > 0 {
			from, base[name] = "a/"+name, before.String()
		}
		if news := len(after[name]); changed {
			fmt.Fprintf(&patch, "--- %s\n+++ b/%s\n@@ -%d,%d +%d,%d @@\n%s", from, name, min(olds, 1), olds, min(news, 1), news, &body)
		}
	}
	c := Case{Name: w.Name, Goal: w.Goal, open: func(context.Context) (app.Target, func(), error) {
		return app.Patch(w.Name, bytes.NewReader(patch.Bytes()), base), func() {}, nil
	}}
	if patch.Len() == 0 {
		return c, errors.New("it needs a file with a line that starts with + or -, or else repository and commit")
	}
	var err error
	c.Labels, err = w.labels(after)
	return c, err
}

// memory is a tree of files.
type memory map[string]string

func (m memory) Paths() ([]string, error) { return slices.Sorted(maps.Keys(m)), nil }

func (m memory) Read(name string, limit int) ([]byte, error) {
	text, ok := m[name]
	if !ok {
		return nil, fs.ErrNotExist
	}
	return []byte(text[:min(len(text), limit)]), nil
}

// Blobs lets the index see the files that a case leaves alone.
func (m memory) Blobs() (map[string]string, error) {
	ids := map[string]string{}
	for name, text := range m {
		ids[name] = fmt.Sprintf("%x", sha256.Sum256([]byte(text)))
	}
	return ids, nil
}
