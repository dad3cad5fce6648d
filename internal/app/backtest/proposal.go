package backtest

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/app/config"
	"github.com/lensgate/lensgate/internal/app/learn"
	"github.com/lensgate/lensgate/internal/review/project"
	"github.com/lensgate/lensgate/internal/review/typed"
)

// A Proposal is a config, or house rules, that a team thinks of committing.
type Proposal struct {
	Name      string
	Workspace *app.Workspace // with the proposed config
	// before and after have the rule files that it changes, as they are today and would be.
	before, after ruleTexts
}

var patchHeader = regexp.MustCompile(`(?m)^diff --git |^--- .*\n\+\+\+ `)

// ReadProposal reads config to lay over the present one, a whole REVIEW.md, or a patch to either.
func ReadProposal(w *app.Workspace, file config.File) (*Proposal, error) {
	if len(file.Data) > config.MaxSize {
		return nil, fmt.Errorf("%s is over %d KB, which is the limit", file.Name, config.MaxSize>>10)
	}
	other := *w
	p := &Proposal{Name: file.Name, Workspace: &other, before: ruleTexts{}, after: ruleTexts{}}
	text := typed.Text(file.Data)
	var err error
	switch {
	case strings.TrimSpace(text) == "":
		err = fmt.Errorf("%s is empty; give a config, or the patch that lensgate learn prints", file.Name)
	case patchHeader.MatchString(text):
		err = p.applyPatch(w, text)
	case strings.HasPrefix(text, learn.NothingToPropose):
		err = fmt.Errorf("%s has no patch: lensgate learn had no rule to propose", file.Name)
	case strings.EqualFold(filepath.Ext(file.Name), ".md"):
		p.after["REVIEW.md"] = text
		p.before["REVIEW.md"], err = readText(w.Files(), "REVIEW.md")
	default:
		file.Own = true // The user has vouched for it by naming it.
		other.Config, err = w.ConfigWith(file)
	}
	if err != nil {
		return nil, err
	}
	if other.Config.Model.Name != w.Config.Model.Name {
		// LENSGATE_MODEL wins over config, so with it set the proposed model would not be tried.
		other.Env = append(slices.Clone(w.Env), "LENSGATE_MODEL=")
	}
	return p, nil
}

func (p *Proposal) applyPatch(w *app.Workspace, patch string) error {
	files, err := diff.Parse(strings.NewReader(patch), nil)
	if err != nil {
		return fmt.Errorf("%s: %w", p.Name, err)
	}
	for _, f := range files {
		isConfig := f.Path == ".lensgate.yml" || f.Path == ".lensgate.yaml"
		isAllowed := isConfig || project.IsHouseRules(f.Path)
		isTextEdit := f.OldPath == "" && !f.Opaque
		if !isAllowed || !isTextEdit {
			return fmt.Errorf("%s changes %s; only edits to the text of .lensgate.yml and of house rules can be tried",
				p.Name, f.Path)
		}
		before, err := readText(w.Files(), f.Path)
		if err != nil {
			return err
		}
		after, fits := applyHunks(before, f.Hunks)
		if !fits {
			return fmt.Errorf("%s does not apply to %s as it is now; if it has been applied, take it back with git apply -R",
				p.Name, f.Path)
		}
		if !isConfig {
			p.before[f.Path] = before
			p.after[f.Path] = after
			continue
		}
		p.Workspace.Config, err = w.ConfigInstead(config.File{Name: f.Path, Data: []byte(after)})
		if err != nil {
			return fmt.Errorf("with %s applied, %w", p.Name, err)
		}
	}
	return nil
}

// readText returns "" for a file that does not exist.
func readText(tree diff.Tree, name string) (string, error) {
	data, err := tree.Read(name, config.MaxSize)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("read %s: %w", name, err)
	}
	return typed.Text(data), nil
}

// applyHunks applies hunks to a text. Each goes where its old lines are found, as near as can be to the line that it names.
func applyHunks(text string, hunks []diff.Hunk) (result string, fits bool) {
	var lines []string
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimSuffix(line, "\n"))
	}
	for _, h := range hunks {
		var old, updated []string
		for line := range h.Lines() {
			content := strings.TrimPrefix(line.Text, "\uFEFF")
			if line.Op != '+' {
				old = append(old, content)
			}
			if line.Op != '-' {
				updated = append(updated, content)
			}
		}
		at := findNearest(lines, old, h.NewStart-1)
		if at < 0 {
			return "", false
		}
		// A hunk with no old lines creates the file.
		createsExistingFile := len(old) == 0 && len(lines) > 0
		alreadyApplied := len(updated) > len(old) && slices.Equal(window(lines, at, len(updated)), updated)
		if createsExistingFile || alreadyApplied {
			return "", false
		}
		lines = slices.Replace(lines, at, at+len(old), updated...)
	}
	if len(lines) == 0 {
		return "", true
	}
	return strings.Join(lines, "\n") + "\n", true
}

// findNearest returns the index at which a run of lines occurs that is nearest to a place, or -1 if it does not occur.
func findNearest(lines, run []string, place int) int {
	distance := func(i int) int { return max(i-place, place-i) }
	best := -1
	for i := range len(lines) + 1 {
		if slices.Equal(window(lines, i, len(run)), run) && (best < 0 || distance(i) < distance(best)) {
			best = i
		}
	}
	return best
}

func window(lines []string, at, length int) []string { return lines[at:min(at+length, len(lines))] }

// ruleTexts has the text of rule files, by path. An empty one does not exist.
type ruleTexts map[string]string

// layOver returns a tree with these files in it, or nil if the given tree has them already.
func (texts ruleTexts) layOver(tree diff.Tree) diff.Tree {
	for name, want := range texts {
		got, err := readText(tree, name)
		if err != nil || got != want {
			return overlay{tree, texts}
		}
	}
	return nil
}

// An overlay is a tree in which some rule files are replaced.
type overlay struct {
	diff.Tree
	texts ruleTexts
}

func (o overlay) Paths() ([]string, error) {
	paths, err := o.Tree.Paths()
	paths = slices.AppendSeq(slices.Clone(paths), maps.Keys(o.texts))
	paths = slices.DeleteFunc(paths, func(name string) bool {
		text, replaced := o.texts[name]
		return replaced && text == ""
	})
	slices.Sort(paths)
	return slices.Compact(paths), err
}

func (o overlay) Read(name string, limit int) ([]byte, error) {
	text, replaced := o.texts[name]
	switch {
	case !replaced:
		return o.Tree.Read(name, limit)
	case text == "":
		return nil, fs.ErrNotExist
	}
	return []byte(text[:min(len(text), limit)]), nil
}
