package learn

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/lensgate/lensgate/report"
)

// A wording is a title, a question or a rule, in a form that is quick to compare.
type wording struct {
	text   string
	starts map[string]bool // the first letters of its longer words
}

func newWording(text string) wording {
	const letters = 4
	w := wording{text: text, starts: map[string]bool{}}
	isBreak := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), isBreak) {
		if len(word) >= letters {
			w.starts[word[:letters]] = true
		}
	}
	return w
}

// isLike compares two texts as the merging of findings does. That is slow, so it is done only if they share a word.
func (w wording) isLike(other wording) bool {
	if strings.EqualFold(w.text, other.text) {
		return true
	}
	for start := range w.starts {
		if other.starts[start] {
			return report.SameDefect(report.Finding{Title: w.text}, report.Finding{Title: other.text})
		}
	}
	return false
}

// A group is decisions on findings of one lens, or on questions, that are worded alike.
type group struct {
	// first is what each later decision is compared with, so that a chain of similar wordings cannot join different ones.
	first     wording
	decisions []Decision
}

// groupAlike keeps the decisions in their order, and puts the largest group first.
func groupAlike(decisions []Decision) []*group {
	var groups []*group
	bySubject := map[[2]string]*group{}
	for _, d := range decisions {
		key := [2]string{d.Lens, d.Subject}
		if bySubject[key] == nil {
			w := newWording(d.Subject)
			i := slices.IndexFunc(groups, func(g *group) bool { return g.decisions[0].Lens == d.Lens && g.first.isLike(w) })
			if i < 0 {
				i = len(groups)
				groups = append(groups, &group{first: w})
			}
			bySubject[key] = groups[i]
		}
		bySubject[key].decisions = append(bySubject[key].decisions, d)
	}
	slices.SortStableFunc(groups, func(a, b *group) int { return len(b.decisions) - len(a.decisions) })
	return groups
}

// narrowestPaths returns the narrowest files or folders that contain every decision's file: one for each top-level
// folder, up to a few. A folder ends in a slash. It returns nil if a rule must cover the whole repository.
func narrowestPaths(decisions []Decision) []string {
	const maxPaths = 4
	var files, tops []string
	for _, d := range decisions {
		if !fs.ValidPath(d.File) { // It has no file, or one that a model made up.
			return nil
		}
		files = append(files, d.File)
		tops = append(tops, strings.SplitAfter(d.File, "/")[0])
	}
	slices.Sort(tops)
	tops = slices.Compact(tops)
	if len(tops) > maxPaths {
		return nil
	}
	var paths []string
	for _, top := range tops {
		underTop := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !pathContains(top, file) })
		narrowest := commonPath(underTop)
		// A path that cannot be quoted as it is gives way to its folder.
		for narrowest != "./" && quoted(narrowest) != "`"+narrowest+"`" {
			narrowest = parentFolder(narrowest)
		}
		if narrowest == "./" {
			return nil
		}
		paths = append(paths, narrowest)
	}
	return paths
}

// commonPath returns the one file, or else the deepest folder that has them all.
func commonPath(files []string) string {
	common := files[0]
	for _, file := range files {
		for !pathContains(common, file) && common != "./" {
			common = parentFolder(common)
		}
	}
	return common
}

// parentFolder returns the folder of a file or of another folder. The top one is "./".
func parentFolder(fileOrFolder string) string {
	return path.Dir(strings.TrimSuffix(fileOrFolder, "/")) + "/"
}

// pathContains reports whether a path is the file itself, or a folder above it.
func pathContains(fileOrFolder, file string) bool {
	isFolder := strings.HasSuffix(fileOrFolder, "/")
	return file == fileOrFolder || (isFolder && strings.HasPrefix(file, fileOrFolder))
}
