package learn

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/app/config"
)

// A Target is where the rules go.
type Target string

// The targets.
const (
	ToRules  Target = rulesFile
	ToConfig Target = "config"
)

const (
	rulesFile = "REVIEW.md"
	heading   = "## Learnt from our decisions"
)

// An insertion adds lines to a file.
type insertion struct {
	name   string
	exists bool
	old    []string // each with its own line ending, which the last may lack
	at     int      // how many old lines come before the new ones
	added  []string // without line endings
}

func (r *Result) makePatch(w *app.Workspace, to Target) error {
	edit := editRules
	if to == ToConfig {
		edit = editConfig
	}
	in, err := edit(w, r.Proposals)
	if err != nil && to == "" {
		first := err
		r.note("the patch is to config, since %v", first)
		in, err = editConfig(w, r.Proposals)
		if err != nil {
			err = errors.Join(first, err)
		}
	}
	if err != nil {
		return err
	}
	r.File, r.Patch = in.name, in.patch()
	return nil
}

// newInsertion reads a file, and returns an insertion at its end that adds nothing yet.
func newInsertion(tree diff.Tree, name string) (*insertion, error) {
	data, err := tree.Read(name, config.MaxSize+1)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return &insertion{name: name}, nil
	case errors.Is(err, diff.ErrLink):
		return nil, fmt.Errorf("%s is a link, which a patch cannot add to; make it a plain file", name)
	case err != nil:
		return nil, fmt.Errorf("read %s: %w", name, err)
	case len(data) > config.MaxSize:
		return nil, fmt.Errorf("%s is over %d KB, and a review reads no further; shorten it", name, config.MaxSize>>10)
	case !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0:
		return nil, fmt.Errorf("%s is not UTF-8, so no readable patch can add to it; save it as UTF-8", name)
	}
	lines := slices.Collect(strings.Lines(string(data)))
	return &insertion{name: name, exists: true, old: lines, at: len(lines)}, nil
}

// editRules adds the rules to REVIEW.md: under those that were learnt before, or else at its end.
func editRules(w *app.Workspace, proposals []Proposal) (*insertion, error) {
	in, err := newInsertion(w.Files(), rulesFile)
	if err != nil {
		return nil, err
	}
	isBlank := func(i int) bool { return strings.TrimSpace(in.old[i]) == "" }
	section := slices.IndexFunc(in.old, func(line string) bool { return strings.Trim(line, "\uFEFF \r\n") == heading })
	if section >= 0 {
		isHeading := func(line string) bool { return strings.HasPrefix(line, "#") }
		next := slices.IndexFunc(in.old[section+1:], isHeading)
		if next >= 0 {
			in.at = section + 1 + next
		}
		for isBlank(in.at - 1) {
			in.at--
		}
	} else {
		if in.at > 0 && !isBlank(in.at-1) {
			in.added = []string{""}
		}
		in.added = append(in.added, heading, "")
	}
	for _, p := range proposals {
		in.added = append(in.added, "- "+p.Rule)
	}
	return in, nil
}

// lineEnding is that of the file's first line.
func (in *insertion) lineEnding() string {
	if len(in.old) > 0 && strings.HasSuffix(in.old[0], "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// changedLines returns the lines that the patch removes and adds. It removes only a last line
// that has no line ending, and adds it again with one.
func (in *insertion) changedLines() (removed, added []string) {
	if in.at > 0 && !strings.HasSuffix(in.old[in.at-1], "\n") {
		removed = in.old[in.at-1 : in.at]
		added = []string{removed[0] + in.lineEnding()}
	}
	for _, line := range in.added {
		added = append(added, line+in.lineEnding())
	}
	return removed, added
}

// result returns the file as the patch leaves it.
func (in *insertion) result() []byte {
	removed, added := in.changedLines()
	return []byte(strings.Join(slices.Concat(in.old[:in.at-len(removed)], added, in.old[in.at:]), ""))
}

// patch returns the insertion as git writes one.
func (in *insertion) patch() string {
	const contextLines = 3
	removed, added := in.changedLines()
	first := max(in.at-len(removed)-contextLines, 0)
	before := in.old[first : in.at-len(removed)]
	after := in.old[in.at:min(in.at+contextLines, len(in.old))]

	var b strings.Builder
	fmt.Fprintf(&b, "diff --git a/%s b/%[1]s\n", in.name)
	if in.exists {
		fmt.Fprintf(&b, "--- a/%s\n", in.name)
	} else {
		b.WriteString("new file mode 100644\n--- /dev/null\n")
	}
	kept := len(before) + len(after)
	oldStart := min(first+1, len(in.old))
	fmt.Fprintf(&b, "+++ b/%s\n", in.name)
	fmt.Fprintf(&b, "@@ -%d,%d +%d,%d @@\n", oldStart, kept+len(removed), cmp.Or(oldStart, 1), kept+len(added))
	write := func(sign string, lines []string) {
		for _, line := range lines {
			b.WriteString(sign + line)
			if !strings.HasSuffix(line, "\n") {
				b.WriteString("\n\\ No newline at end of file\n")
			}
		}
	}
	write(" ", before)
	write("-", removed)
	write("+", added)
	write(" ", after)
	return b.String()
}
