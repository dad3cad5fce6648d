package desk

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/review/mask"
	"github.com/lensgate/lensgate/internal/review/rules"
)

// largestFile is the most of a file that is read to show it, or to find a draft's lines in it.
const largestFile = 4 << 20

// File returns a changed file, or nil.
func (s *Snapshot) File(path string) *diff.File {
	for _, f := range s.Change.Files {
		if f.Path == path {
			return f
		}
	}
	return nil
}

// lines returns the whole text of a file of the repository, before the change or after it.
func (s *Snapshot) lines(path string, old bool) ([]string, error) {
	tree, name := s.Change.Head, path
	if old {
		tree = s.Change.Base
	}
	f := s.File(path)
	if f != nil && old {
		name = cmp.Or(f.OldPath, path)
	}
	lines, err := readLines(tree, name)
	if err != nil {
		return nil, err
	}
	// A work tree is read as it is now, which may not be as the snapshot has it.
	for _, hunk := range s.Hunks[path] {
		for line := range hunk.Lines() {
			number := NumberOn(line, old)
			if number == 0 {
				continue
			}
			if number > len(lines) || lines[number-1] != normalizeLine(line.Text) {
				return nil, fmt.Errorf("%s no longer reads as it does in this diff; refresh the page", path)
			}
		}
	}
	return lines, nil
}

// MaskedLines returns the whole text of a file with its secrets masked, and each line where it was.
func (s *Snapshot) MaskedLines(path string, old bool) ([]string, error) {
	lines, err := s.lines(path, old)
	if err != nil {
		return nil, err
	}
	return maskLines(lines), nil
}

// maskLines masks each line of a secret on its own, so that one of several lines, such as a key, moves no line below it.
func maskLines(lines []string) []string {
	var secrets []string
	for _, secret := range (rules.Builtin{}).Secrets(strings.Join(lines, "\n") + "\n") {
		for line := range strings.Lines(secret) {
			line = strings.TrimSpace(line)
			if line != "" {
				secrets = append(secrets, line)
			}
		}
	}
	hide := mask.Of(secrets)
	hidden := make([]string, len(lines))
	for i, line := range lines {
		hidden[i] = hide.Replace(line)
	}
	return hidden
}

// readLines reads only a file that the tree lists, so never an ignored one, and follows no link.
func readLines(tree diff.Tree, path string) ([]string, error) {
	if tree == nil {
		return nil, fmt.Errorf("only a patch is at hand, and not the rest of %s", path)
	}
	paths, err := tree.Paths()
	if err != nil {
		return nil, err
	}
	var data []byte
	err = fs.ErrNotExist
	if slices.Contains(paths, path) {
		data, err = tree.Read(path, largestFile+1)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%s is not a file of the repository on that side of the change", path)
	case errors.Is(err, diff.ErrLink):
		return nil, fmt.Errorf("%s is a symbolic link, which is never followed", path)
	case err != nil:
		return nil, err
	case len(data) > largestFile:
		return nil, fmt.Errorf("%s is too large to show", path)
	case slices.Contains(data, 0):
		return nil, fmt.Errorf("%s is not plain text", path)
	}
	return splitLines(data), nil
}

func splitLines(data []byte) (lines []string) {
	for line := range strings.Lines(string(data)) {
		lines = append(lines, normalizeLine(line))
	}
	return lines
}

// normalizeLine drops what git or an editor may add to a line.
func normalizeLine(line string) string {
	return diff.Text(strings.TrimPrefix(strings.TrimRight(line, "\r\n"), "\uFEFF"))
}

// NumberOn returns a line's number on one side of the change, or 0 if that side lacks it.
func NumberOn(line diff.Line, old bool) int {
	switch {
	case old && line.Op != '+':
		return line.Old
	case !old && line.Op != '-':
		return line.New
	}
	return 0
}

// shownLines returns those lines from first to last that the file's hunks show, with any secret masked.
func (s *Snapshot) shownLines(path string, old bool, first, last int) (lines []string) {
	for _, hunk := range s.Hunks[path] {
		for line := range hunk.Lines() {
			number := NumberOn(line, old)
			if first <= number && number <= last {
				lines = append(lines, app.MaskText(normalizeLine(line.Text)))
			}
		}
	}
	return lines
}
