package app

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/index/syntax"
	"github.com/lensgate/lensgate/internal/review/decode"
	"github.com/lensgate/lensgate/internal/review/git"
	"github.com/lensgate/lensgate/internal/review/track"
	"github.com/lensgate/lensgate/report"
)

// An Applied is the edit that a finding's replacement made.
type Applied struct {
	Finding     string `json:"finding"`
	File        string `json:"file"`
	Line        int    `json:"line"`
	Replaces    string `json:"replaces"`
	Replacement string `json:"replacement"`
}

// Apply puts a finding's replacement into the work tree under dir. Nothing else writes there. It
// changes nothing unless the finding's lines, and the code around them, are as they were reviewed.
func (e *Engine) Apply(ctx context.Context, dir, id string) (Applied, error) {
	state, err := e.Journal.Load(ctx)
	if err != nil {
		return Applied{}, err
	}
	f, ok := e.FindFinding(ctx, state, id)
	switch {
	case !ok:
		return Applied{}, unknownFinding(id)
	case f.Refuted():
		return Applied{}, fmt.Errorf("the second check refuted the finding %s, so there is nothing to fix; "+
			"lensgate show has its reason", f.ID)
	case f.Replacement == "":
		return Applied{}, fmt.Errorf("the finding %s has no replacement: it is closed, or its fix must be made by hand; "+
			"lensgate show has its advice", f.ID)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return Applied{}, err
	}
	defer func() { _ = root.Close() }()

	line, err := editFile(root, f)
	if err != nil {
		return Applied{}, fmt.Errorf("apply %s to %s: %w", f.ID, f.File, err)
	}
	return Applied{Finding: f.ID, File: f.File, Line: line, Replaces: f.Replaces, Replacement: f.Replacement}, nil
}

// CanApply reports whether a finding's replacement fits its file under dir as that is now.
func CanApply(dir string, f report.Finding) bool {
	if f.Replacement == "" || f.Refuted() {
		return false
	}
	before, err := git.Folder(dir).Read(f.File, diff.MaxSize)
	if err != nil {
		return false
	}
	text := decode.Bytes(before)
	edited, _, err := replaceLines(text.Content, f)
	if err == nil {
		_, err = text.Encode(edited)
	}
	return err == nil
}

// editFile returns the line at which it made the edit.
func editFile(root *os.Root, f report.Finding) (line int, err error) {
	mode, err := plainFileMode(root, f.File)
	if err != nil {
		return 0, err
	}
	name := filepath.FromSlash(f.File)
	before, err := root.ReadFile(name)
	if err != nil {
		return 0, err
	}
	text := decode.Bytes(before)
	edited, line, err := replaceLines(text.Content, f)
	if err != nil {
		return 0, err
	}
	if !syntax.Parses(f.File, []byte(text.Content), []byte(edited)) {
		return 0, errors.New("the file would no longer parse; make the fix by hand")
	}
	after, err := text.Encode(edited)
	if err != nil {
		return 0, fmt.Errorf("%w; make the fix by hand", err)
	}

	// The edit goes to a temporary file first, so that a write that fails halfway cannot damage the original.
	temporary := name + ".lensgate-" + f.ID
	file, err := root.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return 0, err
	}
	_, err = file.Write(after)
	err = errors.Join(err, file.Chmod(mode), file.Close())
	if err == nil {
		err = root.Rename(temporary, name)
	}
	if err != nil {
		_ = root.Remove(temporary)
	}
	return line, err
}

// plainFileMode returns a file's permissions. It refuses a file in git's own folder, one that is
// read-only, and one that is reached through a link, which would be another file than was reviewed.
func plainFileMode(root *os.Root, file string) (mode fs.FileMode, err error) {
	for name := file; name != "." && name != "/"; name = path.Dir(name) {
		info, err := root.Lstat(filepath.FromSlash(name))
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return 0, errors.New("the work tree has no such file; check out the branch that was reviewed")
		case err != nil:
			return 0, err
		case info.Mode()&fs.ModeSymlink != 0 || strings.EqualFold(info.Name(), ".git"):
			return 0, fmt.Errorf("%s is a link or git's own folder, and is never written through", name)
		case name == file:
			mode = info.Mode()
		}
	}
	if !mode.IsRegular() || mode&0o200 == 0 {
		return 0, errors.New("it is not a file that may be written")
	}
	return mode.Perm(), nil
}

// replaceLines makes a finding's edit in a text, with the text's own line endings.
func replaceLines(text string, f report.Finding) (edited string, line int, err error) {
	lines := slices.Collect(strings.Lines(text))
	line, found := track.Find(f, lines)
	old, replacement := strings.Split(f.Replaces, "\n"), strings.Split(f.Replacement, "\n")
	if !found || !hasLines(lines, line-1, old) {
		return "", 0, errors.New("its code has changed since the review, or the fix is made already, " +
			"or the file has the very same code twice; review again, or make the fix by hand")
	}
	// A fix that only adds comments or blank lines leaves the finding's code as it was.
	for start := line - 1; start >= line-1-(len(replacement)-len(old)); start-- {
		if hasLines(lines, start, replacement) {
			return "", 0, errors.New("the fix is made already; review again")
		}
	}

	ending := "\n"
	isUnterminated := !strings.HasSuffix(lines[line-1], "\n")
	if strings.HasSuffix(lines[line-1], "\r\n") || (isUnterminated && strings.Contains(text, "\r\n")) {
		ending = "\r\n"
	}
	end := line - 1 + len(old)
	lastEnding := strings.TrimPrefix(lines[end-1], old[len(old)-1])
	lines = slices.Replace(lines, line-1, end, strings.Join(replacement, ending)+lastEnding)
	return strings.Join(lines, ""), line, nil
}

// hasLines reports whether the wanted lines, which have no endings, start at an index.
func hasLines(lines []string, start int, wanted []string) bool {
	if start < 0 || start+len(wanted) > len(lines) {
		return false
	}
	return slices.EqualFunc(lines[start:start+len(wanted)], wanted, func(line, want string) bool {
		return strings.TrimRight(line, "\r\n") == want
	})
}
