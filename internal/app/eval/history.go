package eval

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/lensgate/lensgate/internal/app/hindsight"
	"github.com/lensgate/lensgate/internal/review/git"
	"github.com/lensgate/lensgate/internal/ui/render"
)

const historyLabelled = "labelled by a heuristic from history"

// A Draft is cases that were drawn from a history, to be run or saved.
type Draft struct {
	Defects int `json:"defects"`
	Clean   int `json:"clean"`
	// ByBasis counts the cases by their evidence.
	ByBasis  map[string]int `json:"by_basis"`
	Labelled string         `json:"labelled"`
	Notes    []string       `json:"notes"`
	File     string         `json:"file,omitempty"` // where they were saved

	name, repository string
	cases            []writtenCase
}

// FromHistory draws up to n cases from the commits that lead to HEAD: two with a defect to each clean one.
func FromHistory(ctx context.Context, repo *git.Repo, n int) (*Draft, error) {
	tip := repo.Commit(ctx, "HEAD")
	if tip == "" {
		return nil, errors.New("this repository has no commit to draw cases from")
	}
	history, err := hindsight.Read(ctx, repo, tip)
	if err != nil {
		return nil, err
	}
	wantClean := n / 3
	defects, err := history.Defects(ctx, n-wantClean)
	if err != nil {
		return nil, err
	}
	clean, err := history.Clean(ctx, wantClean, defects)
	if err != nil {
		return nil, err
	}

	d := &Draft{
		Defects: len(defects), Clean: len(clean), ByBasis: map[string]int{}, Labelled: historyLabelled,
		name: repo.Name(ctx), repository: repo.Root,
	}
	if repo.Root == "" {
		d.repository = repo.CommonDir
	}
	for _, found := range append(defects, clean...) {
		d.add(found)
	}
	if repo.IsShallow(ctx) {
		d.note("this is a shallow clone, so only %s could be searched; run git fetch --unshallow",
			render.Plural(history.Len(), "commit"))
	}
	if len(d.cases) < n {
		d.note("only %d of the %d cases were found in %s: "+
			"%d of %d with a defect, which needs a later fix that names or blames it, "+
			"and %d of %d clean, which needs code that has stood untouched for %d days",
			len(d.cases), n, render.Plural(history.Len(), "commit"),
			d.Defects, n-wantClean, d.Clean, wantClean, hindsight.CleanDays)
	}
	if len(history.Unreadable) > 0 {
		d.note("%s could not be read, such as %v", render.Plural(len(history.Unreadable), "commit"), history.Unreadable[0])
	}
	if len(d.cases) == 0 {
		return nil, errors.New(strings.Join(d.Notes, "; "))
	}
	d.note("the labels are a heuristic from history: a fix may be of an older defect, or of none, " +
		"and a clean commit may have one that nobody has met")
	return d, nil
}

func (d *Draft) note(format string, args ...any) {
	d.Notes = append(d.Notes, fmt.Sprintf(format, args...))
}

func (d *Draft) add(found hindsight.Case) {
	nameWithoutOwner := d.name[strings.LastIndexByte(d.name, '/')+1:]
	c := writtenCase{
		Name:       fmt.Sprintf("%s-%.10s", nameWithoutOwner, found.Commit.ID),
		Repository: d.repository,
		Commit:     found.Commit.ID,
		Note:       found.Basis.String() + ": " + found.Commit.Subject(),
	}
	if found.Fix != nil {
		label := writtenLabel{Says: withoutTrailers(found.Fix.Message)}
		places := writePlaces(found.Lines)
		if len(places) > 0 {
			label.writtenPlace = places[0]
			label.Also = places[1:]
		}
		c.Fix = found.Fix.ID
		c.Expect = []writtenLabel{label}
	}
	d.ByBasis[found.Basis.String()]++
	d.cases = append(d.cases, c)
}

// personTrailer matches such lines as Signed-off-by, which name people and say nothing of the defect.
var personTrailer = regexp.MustCompile(`(?im)\n([\w-]+-by|cc): .*$`)

func withoutTrailers(message string) string {
	return strings.TrimSpace(personTrailer.ReplaceAllString(message, ""))
}

// Set returns the cases, ready to be run.
func (d *Draft) Set(env []string) (*Set, error) {
	set := &Set{Name: "the history of " + d.name, Labelled: d.Labelled, Notes: d.Notes}
	return set, set.addWritten(d.cases, repoSearch{env: env})
}

// String says what was saved, for a terminal.
func (d *Draft) String() string {
	var bases []string
	for basis := hindsight.Named; basis < hindsight.Untouched; basis++ {
		n := d.ByBasis[basis.String()]
		if n > 0 {
			bases = append(bases, fmt.Sprintf(", %d %s", n, basis))
		}
	}
	text := render.Inert(fmt.Sprintf("Wrote %s to %s: %d clean%s. Correct their labels, and pass the file to lensgate eval.",
		render.Plural(len(d.cases), "case"), d.File, d.Clean, strings.Join(bases, ""))) + "\n"
	for _, note := range d.Notes {
		text += "note: " + render.Inert(note) + "\n"
	}
	return text
}
