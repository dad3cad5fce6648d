package config

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/review/typed"
)

// MaxSize is the size of the largest config file, in bytes.
const MaxSize = 1 << 20

// A File is a config file's content.
type File struct {
	Name string
	Data []byte
	// Own is set for the user's own config, which alone may say where code is
	// sent, with which credential, and what command may run.
	Own bool
}

// FromTree reads a repository's config. Without one, the File is empty.
func FromTree(tree diff.Tree) (File, error) {
	var found File
	for _, name := range []string{".lensgate.yml", ".lensgate.yaml"} {
		data, err := tree.Read(name, MaxSize+1)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			continue
		case errors.Is(err, diff.ErrLink):
			return found, fmt.Errorf("%s is a link, and links are never followed; "+
				"make it a plain file, or pass its target with --config", name)
		case err != nil:
			return found, fmt.Errorf("read %s: %w", name, err)
		case found.Name != "":
			return found, errors.New("both .lensgate.yml and .lensgate.yaml exist; keep one")
		default:
			found = File{Name: name, Data: data}
		}
	}
	return found, nil
}

// Load applies files to the defaults in order, so that a later one wins.
func Load(files ...File) (*Config, error) {
	l := loader{Config: defaults()}
	for _, file := range files {
		l.file = file
		root, err := parse(file)
		if err != nil {
			return nil, err
		}
		before := l.Model.Figures
		if err := l.section(root, ""); err != nil {
			return nil, err
		}
		if l.Model.Window != before.Window || l.Model.Prices != before.Prices {
			l.Model.FiguresOf = l.Model.Name
		}
	}
	// Names are checked last, because one may be defined further down, or in another file.
	for _, check := range l.checks {
		if err := check(); err != nil {
			return nil, err
		}
	}
	return l.Config, nil
}

type loader struct {
	*Config
	file   File
	checks []func() error
}

// at gives an error its place in the file.
func (f File) at(n *yaml.Node, err error) error {
	if err == nil || errors.As(err, new(positionedError)) {
		return err
	}
	return positionedError{fmt.Errorf("%s:%d:%d: %w", f.Name, n.Line, n.Column, err)}
}

// A positionedError is an error that already has its file, line and column.
type positionedError struct{ error }

var (
	yamlError = regexp.MustCompile(`^yaml: (?:line (\d+): )?(.*)`)
	bareStar  = regexp.MustCompile(`^[^#]*[\s\[,]\*`)
)

func parse(f File) (*yaml.Node, error) {
	if len(f.Data) > MaxSize {
		return nil, fmt.Errorf("%s is over %d KB, which is the limit", f.Name, MaxSize>>10)
	}
	// Ctrl-Z is how some Windows tools end a file.
	text := strings.TrimRight(typed.Text(f.Data), "\x1a")
	text = typed.CleanPastedYAML(text)
	root := &yaml.Node{}
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		switch {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, syntaxError(f.Name, text, err)
		case len(document.Content) == 0 || isBlank(document.Content[0]):
			continue
		case !isBlank(root):
			return nil, f.at(document.Content[0], errors.New(`a second YAML document; remove the "---" above it`))
		default:
			root = document.Content[0]
		}
	}
}

// syntaxError adds the line, where the library leaves it out, and the usual cure.
func syntaxError(name, text string, err error) error {
	m := yamlError.FindStringSubmatch(err.Error())
	if m == nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	line, _ := strconv.Atoi(m[1])
	hint := ""
	for i, content := range strings.Split(text, "\n") {
		if strings.HasPrefix(strings.TrimLeft(content, " "), "\t") && strings.TrimSpace(content) != "" {
			line, hint = i+1, "; indent with spaces, not tabs"
			break
		}
		if bareStar.MatchString(content) && (strings.Contains(m[2], "anchor") || strings.Contains(m[2], "alphabetic")) {
			line, hint = i+1, `; put a glob that starts with * in quotes, as in "*.md"`
			break
		}
	}
	return fmt.Errorf("%s:%d: not valid YAML: %s%s", name, max(line, 1), m[2], hint)
}

func isBlank(n *yaml.Node) bool { return n.Kind == 0 || n.ShortTag() == "!!null" }

// each calls visit for every pair of a mapping, with the key in its plain form.
func (l *loader) each(n *yaml.Node, what string, visit func(name string, key, value *yaml.Node) error) error {
	n = resolve(n)
	if isBlank(n) {
		return nil
	}
	if n.Kind != yaml.MappingNode {
		return l.file.at(n, fmt.Errorf(`%s must be lines of "key: value", with a space after the colon`, what))
	}
	seen := map[string]int{}
	for i := 0; i+1 < len(n.Content); i += 2 {
		key, name := n.Content[i], normalize(n.Content[i].Value)
		if line, twice := seen[name]; twice {
			return l.file.at(key, fmt.Errorf("key %q is already set on line %d; keep one", key.Value, line))
		}
		seen[name] = key.Line
		if err := visit(name, key, resolve(n.Content[i+1])); err != nil {
			return l.file.at(n.Content[i+1], err)
		}
	}
	return nil
}

// fields reads a mapping whose keys are fixed.
func (l *loader) fields(n *yaml.Node, what string, setters map[string]setter) error {
	return l.each(n, what, func(_ string, key, value *yaml.Node) error {
		name, err := OneOf("key", key.Value, slices.Sorted(maps.Keys(setters)))
		if err != nil || isBlank(value) {
			return l.file.at(key, err)
		}
		return withKeyName(name, setters[name](value))
	})
}

func resolve(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}
