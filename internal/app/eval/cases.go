// Package eval scores reviews against labelled cases.
package eval

import (
	"bytes"
	"context"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/review/typed"
)

// A Case is a change, and what a review of it should find. With no label it is clean.
type Case struct {
	Name, Goal string
	Labels     []Label
	// open returns the change, or else why it is not at hand. Call done afterwards.
	open func(ctx context.Context) (target app.Target, done func(), err error)
}

// A Label is one defect. A public set may give it no place, and no lens.
type Label struct {
	Lens, File  string
	First, Last int
	Says        string
}

// A Set is some cases, and whose labels they have.
type Set struct {
	Name, Labelled string
	Cases          []Case
	Notes          []string
}

//go:embed starter
var starter embed.FS

// Starter returns the cases that ship with lensgate.
func Starter() (*Set, error) {
	set := &Set{Name: "the starter set", Labelled: "model-labelled"}
	files, err := fs.Glob(starter, "starter/*.yml")
	for i := 0; err == nil && i < len(files); i++ {
		data, _ := starter.ReadFile(files[i])
		err = set.readOwn(files[i], data)
	}
	return set, err
}

// ownCase is a case in our own format. In each file's text, a line that starts with +
// is added by the change, and one that starts with - is removed.
type ownCase struct {
	Name, Goal string
	Files      map[string]string
	Expect     []struct{ Lens, File, Code, Says string }
}

func (s *Set) readOwn(name string, data []byte) error {
	var cases []ownCase
	decoder := yaml.NewDecoder(strings.NewReader(typed.Text(data)))
	decoder.KnownFields(true)
	if err := decoder.Decode(&cases); err != nil {
		return fmt.Errorf("%s: want a list of cases, each with name, goal, files and expect: %s", name, strings.ReplaceAll(err.Error(), "\n", ""))
	}
	for i, own := range cases {
		c, err := own.build()
		if err != nil {
			return fmt.Errorf("%s: case %d (%s): %w", name, i+1, own.Name, err)
		}
		s.Cases = append(s.Cases, c)
	}
	return nil
}

func (own ownCase) build() (Case, error) {
	var patch bytes.Buffer
	base, after := memory{}, map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(own.Files)) {
		var body, before strings.Builder
		olds, changed := 0, false
		for line := range strings.Lines(strings.TrimRight(own.Files[name], "\n") + "\n") {
			if line[0] != '+' && line[0] != '-' {
				line = " " + line
			}
			if changed = changed || line[0] != ' '; line[0] != '+' {
				olds++
				before.WriteString(line[1:])
			}
			if body.WriteString(line); line[0] != '-' {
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
	c := Case{Name: own.Name, Goal: own.Goal, open: func(context.Context) (app.Target, func(), error) {
		return app.Patch(own.Name, bytes.NewReader(patch.Bytes()), base), func() {}, nil
	}}
	if own.Name == "" || patch.Len() == 0 {
		return c, errors.New("it needs a name, and a file with a line that starts with + or -")
	}
	for _, e := range own.Expect {
		has := func(line string) bool { return strings.Contains(line, e.Code) }
		line := slices.IndexFunc(after[e.File], has) + 1
		if e.Code == "" || line == 0 || slices.ContainsFunc(after[e.File][line:], has) {
			return c, fmt.Errorf("the code %q must be on exactly one line of %q, as the change leaves it", e.Code, e.File)
		}
		c.Labels = append(c.Labels, Label{e.Lens, e.File, line, line, e.Says})
	}
	return c, nil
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
