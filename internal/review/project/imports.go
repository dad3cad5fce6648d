package project

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	markdown "github.com/yuin/goldmark/text"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/review/skip"
	"github.com/lensgate/lensgate/internal/review/typed"
)

// This file follows the imports of house rules, which are written as @path.

const (
	deepestImport = 5 // steps from a rule file
	mostRuleFiles = 200
)

// followImports adds what a rule file imports, nearest first, for the files of a folder.
func (r *ruleReader) followImports(root *source, folder string) error {
	seen := map[*source]bool{root: true}
	level := []*source{root}
	for depth := 1; len(level) > 0; depth++ {
		var next []*source
		for _, from := range level {
			for _, written := range importsIn(from.file, from.text) {
				s, err := r.readImport(from.file, written, depth)
				if err != nil {
					return err
				}
				if s == nil || seen[s] {
					continue
				}
				if !slices.Contains(s.folders, folder) && !slices.Contains(s.folders, ".") {
					s.folders = append(s.folders, folder)
					s.importedBy = append(s.importedBy, root.file)
				}
				seen[s] = true
				next = append(next, s)
			}
		}
		level = next
	}
	return nil
}

// readImport returns the file that an import names, or nil if it names none that may be read.
func (r *ruleReader) readImport(from, written string, depth int) (*source, error) {
	leaveOut := func(why string) (*source, error) {
		r.warn("%s imports %.200q, which was left out of the house rules: %s", from, written, why)
		return nil, nil
	}
	file, inside := importTarget(from, written)
	if i := slices.IndexFunc(r.sources, func(s *source) bool { return s.file == file }); i >= 0 {
		return r.sources[i], nil
	}
	// A work tree also holds what git does not know, such as .env, and that is never read.
	if err := r.list(); err != nil {
		return nil, err
	}
	switch {
	case !r.listed[file] && !plainlyAPath.MatchString(written):
		return nil, nil // a person, a team or a package
	case !inside:
		return leaveOut("it is outside the repository")
	case !r.listed[file]:
		return leaveOut("the repository has no such file")
	case r.isExcluded(file):
		return leaveOut("it is excluded")
	case skip.HoldsCredentials(file):
		return leaveOut("it holds credentials")
	case depth > deepestImport:
		return leaveOut(fmt.Sprintf("it is more than %d imports away from a rule file", deepestImport))
	case len(r.sources) >= mostRuleFiles:
		return leaveOut(fmt.Sprintf("they already have %d files", mostRuleFiles))
	}
	data, err := r.tree.Read(file, largestRuleFile)
	text := typed.Text(data)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return leaveOut("the repository has no such file")
	case errors.Is(err, diff.ErrLink):
		return leaveOut("it is a link")
	case err != nil:
		return nil, fmt.Errorf("read %s: %w", file, err)
	case strings.Contains(text, "\x00"):
		return leaveOut("it is not text")
	}
	s := &source{file: file, text: text}
	r.sources = append(r.sources, s)
	return s, nil
}

func (r *ruleReader) list() error {
	if r.listed != nil {
		return nil
	}
	paths, err := r.tree.Paths()
	if err != nil {
		return fmt.Errorf("list the repository's files: %w", err)
	}
	r.listed = make(map[string]bool, len(paths))
	for _, file := range paths {
		r.listed[file] = true
	}
	return nil
}

// Imported returns the paths that any rule file of a tree imports, at any depth. They need
// not exist, since adding or deleting such a file changes the rules too. The tree may be nil.
func Imported(tree diff.Tree) (map[string]bool, error) {
	if tree == nil {
		return nil, nil
	}
	r := &ruleReader{tree: tree}
	if err := r.list(); err != nil {
		return nil, err
	}
	var level []string
	for file := range r.listed {
		if IsHouseRules(file) {
			level = append(level, file)
		}
	}
	imported := map[string]bool{}
	for range deepestImport {
		var next []string
		for _, from := range level {
			data, err := tree.Read(from, largestRuleFile)
			if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, diff.ErrLink) {
				return nil, fmt.Errorf("read %s: %w", from, err)
			}
			for _, written := range importsIn(from, typed.Text(data)) {
				file, inside := importTarget(from, written)
				if !inside || imported[file] {
					continue
				}
				imported[file] = true
				if r.listed[file] {
					next = append(next, file)
				}
			}
		}
		level = next
	}
	return imported, nil
}

// importTarget resolves an import against the folder of the file that holds it.
func importTarget(from, written string) (file string, inside bool) {
	file = path.Join(path.Dir(from), written)
	if path.IsAbs(written) || strings.HasPrefix(written, "~") || !fs.ValidPath(file) {
		return "", false
	}
	return file, true
}

var (
	// atWord does not match an e-mail address, whose @ follows a letter.
	atWord = regexp.MustCompile(`(?:^|[\s(\["'])[*_]*@((?:\\ |[^\s#])+)`)
	// plainlyAPath tells a broken import, which is worth a warning, from a mention.
	plainlyAPath = regexp.MustCompile(`^(\.\.?|~)/|\.(md|mdc|txt)$`)
)

// importsIn returns each @path in the prose of a file. Source code and data have none.
func importsIn(file, text string) (paths []string) {
	if !slices.Contains([]string{".md", ".mdc", ".markdown", ".txt", ""}, strings.ToLower(path.Ext(file))) {
		return nil
	}
	matches := atWord.FindAllStringSubmatchIndex(text, -1)
	if matches == nil {
		return nil
	}
	inProse := markProse(text)
	for _, m := range matches {
		start, end := m[2], m[3] // of the path, after the @
		written := strings.TrimRight(text[start:end], `.,;:!?)]*_"'`)
		if inProse[start-1] && written != "" {
			paths = append(paths, strings.ReplaceAll(written, `\ `, " "))
		}
	}
	return paths
}

// markProse marks the bytes of Markdown that are not code, HTML or a link's address.
func markProse(text string) []bool {
	marks := make([]bool, len(text))
	document := goldmark.DefaultParser().Parse(markdown.NewReader([]byte(text)))
	_ = ast.Walk(document, func(node ast.Node, _ bool) (ast.WalkStatus, error) { // the visitor never fails
		switch node := node.(type) {
		case *ast.CodeSpan:
			return ast.WalkSkipChildren, nil
		case *ast.Text:
			for i := node.Segment.Start; i < node.Segment.Stop; i++ {
				marks[i] = true
			}
		}
		return ast.WalkContinue, nil
	})
	return marks
}
