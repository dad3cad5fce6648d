package eval

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/lensgate/lensgate/internal/app/config"
	"github.com/lensgate/lensgate/internal/review/typed"
)

// This file reads a case file's YAML, and forgives the same slips of typing and pasting as config does.

var tabIndent = regexp.MustCompile(`(?m)^\t+\S`)

// decodeCases repairs a pasted text only if it cannot be read as it is, since a case's code must keep its bytes.
func decodeCases(text string) (caseFile, error) {
	text = strings.TrimRight(text, "\x1a") // Ctrl-Z is how some Windows tools end a file
	file, err := decodeDocument(text)
	if err == nil {
		return file, nil
	}
	text = typed.CleanPastedYAML(text)
	file, err = decodeDocument(text)
	if err != nil && tabIndent.MatchString(text) {
		err = fmt.Errorf("%w; indent with spaces, not tabs", err)
	}
	return file, err
}

// parseOnlyDocument returns the root of the text's one YAML document, not counting empty ones.
func parseOnlyDocument(text string) (*yaml.Node, error) {
	var root *yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		// Decoding the document once refuses aliases that loop or multiply, which normalise would follow.
		var content any
		if err := document.Decode(&content); err != nil {
			return nil, err
		}
		if content == nil {
			continue
		}
		if root != nil {
			return nil, errors.New("there is a second document after ---; give it a file of its own")
		}
		root = document.Content[0]
	}
	if root == nil {
		return nil, errors.New("it is empty")
	}
	return root, nil
}

func decodeDocument(text string) (file caseFile, err error) {
	root, err := parseOnlyDocument(text)
	if err != nil {
		return file, err
	}
	var target any = &file
	section := ""
	if root.Kind != yaml.MappingNode {
		// The file is the list of cases alone.
		target = &file.Cases
		section = "cases"
	}
	if err := normalise(root, section); err != nil {
		return file, err
	}
	err = root.Decode(target)
	return file, err
}

// keysOf has the keys of the file itself, and of the items of each list.
var keysOf = map[string][]string{
	"":       {"labelled", "cases"},
	"cases":  {"name", "goal", "note", "files", "repository", "commit", "fix", "expect"},
	"expect": {"lens", "file", "lines", "code", "also", "says"},
	"also":   {"file", "lines", "code"},
}

// normalise gives a section's keys their plain spelling, and refuses one that is unknown.
func normalise(n *yaml.Node, section string) error {
	switch n.Kind {
	case yaml.AliasNode:
		return normalise(n.Alias, section)
	case yaml.SequenceNode:
		for _, item := range n.Content {
			if err := normalise(item, section); err != nil {
				return err
			}
		}
	case yaml.MappingNode:
		for i := 0; i+1 < len(n.Content); i += 2 {
			if err := normalisePair(n.Content[i], n.Content[i+1], section); err != nil {
				return err
			}
		}
	}
	return nil
}

func normalisePair(key, value *yaml.Node, section string) error {
	if key.ShortTag() == "!!merge" {
		return normalise(value, section)
	}
	name, err := config.OneOf("key", key.Value, keysOf[section])
	if err != nil {
		return fmt.Errorf("line %d: %w", key.Line, err)
	}
	key.Value = name
	if name == "lines" && value.Kind == yaml.SequenceNode {
		var ranges []string
		if err := value.Decode(&ranges); err != nil {
			return err
		}
		value.SetString(strings.Join(ranges, ", "))
	}
	if keysOf[name] == nil {
		return nil
	}
	if value.Kind == yaml.MappingNode { // one item stands for a list of it
		item := *value
		*value = yaml.Node{Kind: yaml.SequenceNode, Line: item.Line, Content: []*yaml.Node{&item}}
	}
	return normalise(value, name)
}
