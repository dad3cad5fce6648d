package config

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"gopkg.in/yaml.v3"

	"github.com/lensgate/lensgate/internal/review/regions"
	"github.com/lensgate/lensgate/internal/review/typed"
	"github.com/lensgate/lensgate/report"
)

// jsonOnly is the escapes that JSON has and YAML lacks.
var jsonOnly = regexp.MustCompile(`\\\\|\\/|(?i:\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2})`)

// jsonAsYAML rewrites the parts of a JSON text that a YAML parser would refuse.
func jsonAsYAML(text string) string {
	text = strings.ReplaceAll(text, "\t", " ")
	return jsonOnly.ReplaceAllStringFunc(text, func(escape string) string {
		var plain string
		if escape == `\\` || json.Unmarshal([]byte(`"`+escape+`"`), &plain) != nil {
			return escape
		}
		return plain
	})
}

// Walkthrough reads the groups of a walkthrough, in YAML or JSON.
func Walkthrough(file File) ([]regions.Group, error) {
	text := typed.Text(file.Data)
	if len(file.Data) <= MaxSize && json.Valid([]byte(text)) {
		file.Data = []byte(jsonAsYAML(text))
	}
	root, err := parse(file)
	if err != nil {
		return nil, err
	}
	l := &loader{file: file}
	list, err := l.groupList(root)
	if err != nil {
		return nil, err
	}
	var groups []regions.Group
	for _, item := range list {
		g, err := l.group(resolve(item))
		groups = append(groups, g)
		if err != nil {
			return groups, err
		}
	}
	return groups, nil
}

// groupList returns the items of the list that is the whole document, or is under its key "groups".
func (l *loader) groupList(root *yaml.Node) ([]*yaml.Node, error) {
	list := root
	if root.Kind != yaml.SequenceNode {
		setList := func(n *yaml.Node) error {
			list = n
			return nil
		}
		if err := l.fields(root, "a walkthrough", map[string]setter{"groups": setList}); err != nil {
			return nil, err
		}
	}
	if list.Kind != yaml.SequenceNode || len(list.Content) == 0 {
		return nil, fmt.Errorf(`%s:%d: want "groups:" and under it a list, each item with a title, a tier and files`,
			l.file.Name, max(list.Line, 1))
	}
	return list.Content, nil
}

func (l *loader) group(n *yaml.Node) (regions.Group, error) {
	g := regions.Group{Tier: "other", Place: fmt.Sprintf("%s:%d", l.file.Name, n.Line)}
	err := l.fields(n, "a group", map[string]setter{
		"title":    text(&g.Title),
		"tier":     word(&g.Tier, "tier", regions.Tiers()),
		"files":    l.entries(&g.Files),
		"summary":  paragraphs(&g.Summary),
		"snippets": l.snippets(&g.Snippets),
	})
	g.Title = strings.Join(strings.Fields(g.Title), " ")
	switch {
	case err == nil && g.Title == "":
		err = errors.New("a group needs a title")
	case err == nil && len(g.Files)+len(g.Snippets) == 0:
		err = fmt.Errorf("the group %q needs files or snippets", g.Title)
	}
	return g, l.file.at(n, err)
}

// snippets reads a list of snippets, or a single one.
func (l *loader) snippets(into *[]report.Snippet) setter {
	return func(n *yaml.Node) error {
		nodes := []*yaml.Node{n}
		if n.Kind == yaml.SequenceNode {
			nodes = n.Content
		}
		for _, item := range nodes {
			s, err := l.snippet(resolve(item))
			*into = append(*into, s)
			if err != nil {
				return l.file.at(item, err)
			}
		}
		return nil
	}
}

// entries reads the files, folders and globs of a group.
func (l *loader) entries(into *[]string) setter {
	return func(n *yaml.Node) error {
		nodes, err := items(n, ",")
		for _, item := range nodes {
			isGlob := strings.ContainsAny(item.Value, "*?")
			isMalformed := isGlob && !doublestar.ValidatePattern(strings.ReplaceAll(item.Value, `\`, "/"))
			if isMalformed || strings.HasPrefix(item.Value, "!") {
				return l.file.at(item, malformedGlob(item.Value))
			}
			*into = append(*into, item.Value)
		}
		return err
	}
}

func paragraphs(into *string) setter {
	return func(n *yaml.Node) error {
		if n.Kind != yaml.SequenceNode {
			return text(into)(n)
		}
		var all []string
		for _, item := range n.Content {
			if err := text(into)(resolve(item)); err != nil {
				return err
			}
			all = append(all, *into)
		}
		*into = strings.Join(all, "\n\n")
		return nil
	}
}

var lineRange = regexp.MustCompile(`^(?:(.*)[:#])?\s*L?(\d{1,9})(?:\s*(?:[-–,]|\.\.)\s*L?(\d{1,9}))?$`)

// snippet reads "a.go:10-20", or the same as keys.
func (l *loader) snippet(n *yaml.Node) (s report.Snippet, err error) {
	lines := func(n *yaml.Node) error {
		value := trim(n.Value)
		if n.Kind == yaml.SequenceNode && len(n.Content) == 2 {
			value = n.Content[0].Value + "-" + n.Content[1].Value
		}
		m := lineRange.FindStringSubmatch(value)
		if m == nil {
			return fmt.Errorf("%q gives no lines; write a snippet as in a.go:10-20", value)
		}
		s.File = cmp.Or(s.File, strings.TrimSpace(m[1]))
		s.LineStart, _ = strconv.Atoi(m[2])
		s.LineEnd, _ = strconv.Atoi(m[3])
		return nil
	}
	if n.Kind == yaml.ScalarNode {
		err = lines(n)
	} else {
		err = l.fields(n, "a snippet", map[string]setter{
			"file": text(&s.File), "path": text(&s.File), "lines": lines, "note": text(&s.Note),
			"line_start": count(&s.LineStart, 1), "start": count(&s.LineStart, 1),
			"line_end": count(&s.LineEnd, 1), "end": count(&s.LineEnd, 1),
		})
	}
	s.LineEnd = cmp.Or(s.LineEnd, s.LineStart)
	if err == nil && (s.File == "" || s.LineStart < 1 || s.LineEnd < s.LineStart) {
		err = errors.New("a snippet needs a file and its lines, first to last, as in a.go:10-20")
	}
	return s, err
}

var fence = regexp.MustCompile("^ {0,3}(`{3,}|~{3,})\\s*([^`]*?)\\s*$")

// WalkthroughIn finds the first fenced block of a description that is marked
// "lensgate", or that is a walkthrough whatever its mark. Its lines keep their numbers.
func WalkthroughIn(description string) (file File, found bool) {
	var open []string // the match of the opening fence, with its marks and its label; nil outside a block
	var block strings.Builder
	line, first := 0, 0
	for text := range strings.Lines(description) {
		line++
		m := fence.FindStringSubmatch(strings.TrimRight(text, "\r\n"))
		switch {
		case open == nil:
			open, first = m, line
			block.Reset()
		case m == nil || m[2] != "" || !strings.HasPrefix(m[1], open[1]):
			block.WriteString(text)
		default:
			marked := strings.Contains(strings.ToLower(open[2]), "lensgate")
			file = File{Name: "the description", Data: []byte(block.String())}
			open = nil
			if _, err := Walkthrough(file); marked || err == nil {
				file.Data = append([]byte(strings.Repeat("\n", first)), file.Data...)
				return file, true
			}
		}
	}
	return File{}, false
}
