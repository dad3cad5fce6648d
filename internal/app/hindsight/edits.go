package hindsight

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/index/language"
	"github.com/lensgate/lensgate/internal/index/symbols"
	"github.com/lensgate/lensgate/internal/review/git"
	"github.com/lensgate/lensgate/internal/review/skip"
)

// A Line is a line of a file in some commit.
type Line struct {
	File   string
	Number int
}

// edits are what a commit did to lines of code. Comments, blank lines and lone brackets do not count as code.
type edits struct {
	// removed and added have the text of each line, without its white space.
	removed, added map[Line]string
	// adjacent has the old lines on either side of each place where code was added and none removed.
	adjacent []Line
}

// isSource reports whether a file is in a known language, and is neither a test nor prose.
func isSource(file string) bool {
	return !slices.Contains([]string{"", "Markdown"}, language.Of(file)) && !symbols.IsTest(file)
}

var (
	notPrograms  = []string{"CSS", "Docker", "HTML", "JSON", "Make", "TOML", "XML", "YAML"}
	supportFiles = regexp.MustCompile(`(^|/)(docs?|examples?|playground|benchmarks?|fixtures|\.github)/|(^|/)test-[^/]*$`)
)

// isProgram is stricter than isSource: it leaves out data, build files, examples and what a review skips.
func isProgram(f *diff.File) bool {
	return isSource(f.Path) && !slices.Contains(notPrograms, language.Of(f.Path)) && !supportFiles.MatchString(f.Path) &&
		new(skip.Rules).Reason(f) == ""
}

// A size is the most files and changed lines that a commit may have. The zero size is no limit.
type size struct{ files, lines int }

var errTooLarge = errors.New("the commit is too large")

// readEdits returns a commit's edits to the files that include accepts. It returns none for a commit that is over the limit.
func readEdits(
	ctx context.Context, repo *git.Repo, parent, commit string, limit size, include func(*diff.File) bool,
) (edits, error) {
	e := edits{removed: map[Line]string{}, added: map[Line]string{}}
	var total size
	err := repo.VisitDiff(ctx, parent, commit, func(f *diff.File) error {
		total.files++
		total.lines += f.Added + f.Deleted
		if limit != (size{}) && (total.files > limit.files || total.lines > limit.lines) {
			return errTooLarge
		}
		if include(f) {
			for _, h := range f.Hunks {
				e.addHunk(f, h)
			}
		}
		f.Hunks = nil
		return nil
	})
	if errors.Is(err, errTooLarge) {
		return edits{}, nil
	}
	return e, err
}

// addHunk adds each unbroken run of changed lines in a hunk.
func (e *edits) addHunk(f *diff.File, h diff.Hunk) {
	oldCode, newCode := newCodeReader(f.Path), newCodeReader(f.Path)
	var removed, added []diff.Line
	endRun := func() {
		e.addRun(f, removed, added)
		removed, added = nil, nil
	}
	for line := range h.Lines() {
		switch line.Op {
		case '-':
			line.Text = oldCode.next(line.Text)
			removed = append(removed, line)
		case '+':
			line.Text = newCode.next(line.Text)
			added = append(added, line)
		default:
			oldCode.next(line.Text)
			newCode.next(line.Text)
			endRun()
		}
	}
	endRun()
}

func (e *edits) addRun(f *diff.File, removed, added []diff.Line) {
	if joinText(removed) == joinText(added) {
		return // Only comments or white space differ.
	}
	isOnlyPunctuation := func(l diff.Line) bool { return strings.Trim(l.Text, " \t{}()[];,") == "" }
	removed = slices.DeleteFunc(removed, isOnlyPunctuation)
	added = slices.DeleteFunc(added, isOnlyPunctuation)
	oldPath := cmp.Or(f.OldPath, f.Path)
	for _, line := range removed {
		e.removed[Line{oldPath, line.Old}] = strings.TrimSpace(line.Text)
	}
	for _, line := range added {
		e.added[Line{f.Path, line.New}] = strings.TrimSpace(line.Text)
	}
	if len(removed) == 0 && len(added) > 0 && f.Kind != diff.Added {
		e.adjacent = append(e.adjacent, Line{oldPath, added[0].Old - 1}, Line{oldPath, added[0].Old})
	}
}

func joinText(lines []diff.Line) string {
	var b strings.Builder
	for _, line := range lines {
		b.WriteString(line.Text)
	}
	return b.String()
}

func (e edits) lineCount() int { return len(e.removed) + len(e.added) }
