package eval

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/lensgate/lensgate/internal/review/typed"
)

// A caseFile is our own format. A file may also be the list of cases alone.
type caseFile struct {
	Labelled string        `yaml:"labelled,omitempty"`
	Cases    []writtenCase `yaml:"cases"`
}

// A writtenCase has either its own Files, or a Commit of a Repository.
type writtenCase struct {
	Name string `yaml:"name"`
	Goal string `yaml:"goal,omitempty"`
	// Note and Fix are for whoever checks the labels.
	Note       string            `yaml:"note,omitempty"`
	Files      map[string]string `yaml:"files,omitempty"`
	Repository string            `yaml:"repository,omitempty"`
	Commit     string            `yaml:"commit,omitempty"`
	Fix        string            `yaml:"fix,omitempty"`
	Expect     []writtenLabel    `yaml:"expect,omitempty"`
}

type writtenLabel struct {
	Lens         string `yaml:"lens,omitempty"`
	writtenPlace `yaml:",inline"`
	Also         []writtenPlace `yaml:"also,omitempty"`
	Says         string         `yaml:"says"`
}

// A repoSearch is what the cases of one file need in order to find their repositories.
type repoSearch struct {
	dir string // where a relative path starts
	env []string
}

// goType matches the Go type in a YAML error, which means nothing to the file's author.
var goType = regexp.MustCompile(` in(to)? (type )?(\[\])?eval\.\w+`)

func (s *Set) readOwnFormat(name string, data []byte, env []string) error {
	file, err := decodeCases(typed.Text(data))
	if err != nil {
		problem := goType.ReplaceAllString(strings.Join(strings.Fields(err.Error()), " "), "")
		return fmt.Errorf("%s: want a list of cases, each with name, expect, and either files or repository and commit: %s",
			name, problem)
	}
	s.addLabelled(file.Labelled)
	if err := s.addWritten(file.Cases, repoSearch{filepath.Dir(name), env}); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func (s *Set) addWritten(cases []writtenCase, from repoSearch) error {
	for i, written := range cases {
		c, err := written.build(from)
		if err != nil {
			return fmt.Errorf("case %d (%s): %w", i+1, written.Name, err)
		}
		s.Cases = append(s.Cases, c)
	}
	return nil
}

func (w writtenCase) build(from repoSearch) (Case, error) {
	isCommit := w.Repository != "" || w.Commit != ""
	switch {
	case w.Name == "":
		return Case{}, errors.New("it needs a name")
	case !isCommit:
		return w.buildInline()
	case w.Repository == "" || w.Commit == "" || w.Files != nil:
		return Case{}, errors.New("it needs either files, or both repository and commit")
	}
	return w.buildCommit(from)
}

// labels reads the case's labels. after has the lines of each file, if the case holds them.
func (w writtenCase) labels(after map[string][]string) ([]Label, error) {
	var labels []Label
	for _, written := range w.Expect {
		label := Label{Lens: strings.ToLower(strings.TrimSpace(written.Lens)), Says: strings.TrimSpace(written.Says)}
		for _, place := range append([]writtenPlace{written.writtenPlace}, written.Also...) {
			places, err := place.read(after)
			if err != nil {
				return nil, err
			}
			label.Places = append(label.Places, places...)
		}
		if len(label.Places) == 0 && label.Says == "" {
			return nil, errors.New("a label needs a file, or says")
		}
		labels = append(labels, label)
	}
	return labels, nil
}

// Save writes the cases to a new file. It never overwrites other cases, since people correct the labels there.
func (d *Draft) Save(name string) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	dir, err := filepath.EvalSymlinks(filepath.Dir(name))
	if err != nil {
		return err
	}
	cases := slices.Clone(d.cases)
	for i := range cases {
		cases[i].Repository = pathFrom(dir, d.repository)
	}
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(caseFile{d.Labelled, cases}), encoder.Close()); err != nil {
		return err
	}
	old, err := os.ReadFile(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if len(old) > 0 && !bytes.Equal(old, text.Bytes()) {
		return fmt.Errorf("%s is there already, and may hold corrected labels; remove it, or name another file", name)
	}
	d.File = name
	return os.WriteFile(name, text.Bytes(), 0o666)
}

// pathFrom gives a relative path if one folder is inside the other, since the two then move together.
func pathFrom(dir, repository string) string {
	down, _ := filepath.Rel(dir, repository)
	up, _ := filepath.Rel(repository, dir)
	if filepath.IsLocal(down) || filepath.IsLocal(up) {
		return filepath.ToSlash(cmp.Or(down, "."))
	}
	return repository
}
