package order

import (
	"fmt"
	"strings"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/report"
)

// WithBareSteps adds a step for each change to a file that no hunk shows, such as a rename, a new
// mode, or a binary or empty file. Whoever has read every step has then met every change.
// Only the files in the ledger get one.
func WithBareSteps(steps []Step, ledger []report.File, files []*diff.File) []Step {
	hasHunk := map[string]bool{}
	for _, step := range steps {
		for _, p := range step.Passages {
			hasHunk[p.File] = true
		}
	}
	byPath := map[string]*diff.File{}
	for _, f := range files {
		byPath[f.Path] = f
	}
	for _, row := range ledger {
		f := byPath[row.Path]
		if f == nil || hasHunk[f.Path] && !changesMode(f) {
			continue
		}
		what := modeChange(f)
		content := what
		if !hasHunk[f.Path] {
			what = describeBare(f, row.Reason)
			content = what + f.NewBlob + f.Digest
		}
		p := Passage{
			Placement: report.Placement{File: f.Path, Index: -1, Reason: what},
			Deleted:   f.Kind == diff.Deleted, ID: passageID(f.Path, content), Bare: true,
		}
		steps = append(steps, Step{
			Number: len(steps) + 1, Group: "changes with no text", Kind: report.Unranked, Passages: []Passage{p},
		})
	}
	return steps
}

func changesMode(f *diff.File) bool {
	isAbsent := func(mode string) bool { return strings.Trim(mode, "0") == "" }
	return f.OldMode != f.NewMode && !isAbsent(f.OldMode) && !isAbsent(f.NewMode)
}

func modeChange(f *diff.File) string {
	return fmt.Sprintf("its mode changed from %s to %s", f.OldMode, f.NewMode)
}

// describeBare says what was done to a file that has no hunk. skipped is the ledger's reason, if any.
func describeBare(f *diff.File, skipped string) string {
	var done []string
	if f.OldPath != "" {
		done = append(done, fmt.Sprintf("%s from %s", f.Kind, f.OldPath))
	}
	if changesMode(f) {
		done = append(done, modeChange(f))
	}
	isEdited := f.Opaque || f.Added+f.Deleted > 0
	switch {
	case isEdited && strings.HasPrefix(skipped, "binary"):
		done = append(done, fmt.Sprintf("a binary file, %s", f.Kind))
	case isEdited:
		done = append(done, "its text is not at hand")
	case done == nil:
		done = append(done, fmt.Sprintf("an empty file, %s", f.Kind))
	}
	return strings.Join(done, "; ")
}
