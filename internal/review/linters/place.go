package linters

import (
	"path"
	"slices"
	"strings"
)

// A placer finds the files of a repository that a run's paths mean. SARIF seldom says
// where a tool was run, and an absolute path may be another machine's.
type placer struct {
	files  map[string]bool
	byName map[string][]string // by the last part of the path
	root   string              // absolute; "" if it is not known
	// folder is where relative paths are from, if folderKnown.
	folder      string
	folderKnown bool
}

// A placement is what one path may mean.
type placement struct {
	// file is the one that the path most plainly names, or "".
	file string
	// others are those that it would name if the tool ran somewhere else.
	others []string
	// untracked is set for a path inside the repository that is none of its files.
	untracked bool
}

func newPlacer(files []string, root string) *placer {
	p := &placer{files: map[string]bool{}, byName: map[string][]string{}}
	if root != "" {
		p.root = cleanPath(root)
	}
	for _, file := range files {
		if !p.files[file] {
			p.files[file] = true
			p.byName[path.Base(file)] = append(p.byName[path.Base(file)], file)
		}
	}
	return p
}

// chooseFolder takes the first of some folders, or else the root, from which all of a run's
// relative paths lead to files. Paths that could lead to none from anywhere do not count.
func (p *placer) chooseFolder(results []Result, folders []string) {
	for _, folder := range append(slices.Clip(folders), ".") {
		misleads := func(r Result) bool {
			if len(r.Paths) == 0 || path.IsAbs(r.Paths[0]) {
				return false
			}
			return !p.files[path.Join(folder, r.Paths[0])] && len(p.endingIn(r.Paths[0])) > 0
		}
		p.folder = folder
		p.folderKnown = !slices.ContainsFunc(results, misleads)
		if p.folderKnown {
			return
		}
	}
}

// place tries the readings of a result's path in order, and returns the first that fits any file.
func (p *placer) place(paths []string) (found placement) {
	for _, name := range paths {
		next := p.placeRelative(name)
		if path.IsAbs(name) {
			next = p.placeAbsolute(name)
		}
		if next.file != "" || len(next.others) > 0 {
			return next
		}
		found.untracked = found.untracked || next.untracked
	}
	return found
}

func (p *placer) placeRelative(name string) placement {
	candidates := p.endingIn(name)
	if file := path.Join(p.folder, name); p.folderKnown && p.files[file] {
		return placeAmong(file, candidates)
	}
	if len(candidates) == 1 {
		return placement{file: candidates[0]}
	}
	return placement{others: candidates}
}

func (p *placer) placeAbsolute(name string) placement {
	if inside, ok := strings.CutPrefix(name, p.root+"/"); ok && p.root != "" {
		if p.files[inside] {
			return placement{file: inside}
		}
		return placement{untracked: true}
	}
	// On another machine the repository had another root, so the longest shared ending counts.
	for ending, more := name[1:], true; more; _, ending, more = strings.Cut(ending, "/") {
		candidates := p.endingIn(ending)
		if p.files[ending] {
			return placeAmong(ending, candidates)
		}
		if len(candidates) > 0 {
			return placement{others: candidates}
		}
	}
	return placement{}
}

func placeAmong(file string, candidates []string) placement {
	return placement{file: file, others: slices.DeleteFunc(candidates, func(other string) bool { return other == file })}
}

// endingIn returns the files that a relative path names from some folder.
func (p *placer) endingIn(name string) (files []string) {
	for strings.HasPrefix(name, "../") {
		name = name[len("../"):]
	}
	for _, file := range p.byName[path.Base(name)] {
		if file == name || strings.HasSuffix(file, "/"+name) {
			files = append(files, file)
		}
	}
	return files
}
