package learn

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/app/config"
	"github.com/lensgate/lensgate/pipeline"
)

var (
	instructionsKey = regexp.MustCompile(`^\x{FEFF}?instructions:\s*(#.*)?\s*$`)
	listItem        = regexp.MustCompile(`^( *)-\s`)
	// globSyntax matches the characters that are special in a glob. They are replaced by ? and not
	// escaped, since config takes a backslash for the separator of a Windows path.
	globSyntax = regexp.MustCompile(`[][*?{}\\!,]`)
)

// editConfig adds the rules to the top of config's instructions. It edits lines, so that
// comments and layout stay, and then checks that config reads as before but for the rules.
func editConfig(w *app.Workspace, proposals []Proposal) (*insertion, error) {
	tree := w.Files()
	present, err := config.FromTree(tree)
	if err != nil {
		return nil, err
	}
	in, err := newInsertion(tree, cmp.Or(present.Name, ".lensgate.yml"))
	if err != nil {
		return nil, err
	}
	indent := "  "
	key := slices.IndexFunc(in.old, instructionsKey.MatchString)
	if key < 0 {
		in.added = []string{"instructions:"}
	} else {
		in.at = key + 1
		// The new items must be indented as the present ones are.
		below := in.old[in.at:]
		first := slices.IndexFunc(below, isContent)
		if first >= 0 && listItem.MatchString(below[first]) {
			indent = listItem.FindStringSubmatch(below[first])[1]
		}
	}
	var added []pipeline.Instruction
	for _, p := range proposals {
		instruction := pipeline.Instruction{Paths: globs(p.Paths), Text: p.Rule}
		added = append(added, instruction)
		in.added = append(in.added,
			indent+"- paths: "+inlineYAML(instruction.Paths),
			indent+"  text: "+inlineYAML(instruction.Text))
	}
	if !addsOnly(w, present.Data, in, added) {
		return nil, fmt.Errorf("the rules cannot be added to %s as it is laid out; "+
			`give it a line "instructions:" with one "- paths:" item under another, or use --to %s`, in.name, rulesFile)
	}
	return in, nil
}

// isContent reports whether a line of YAML is neither blank nor a comment.
func isContent(line string) bool {
	line = strings.TrimSpace(line)
	return line != "" && line[0] != '#'
}

func globs(paths []string) (patterns []string) {
	for _, p := range paths {
		pattern := "/" + globSyntax.ReplaceAllString(p, "?")
		if strings.HasSuffix(p, "/") {
			pattern += "**"
		}
		patterns = append(patterns, pattern)
	}
	if len(patterns) == 0 {
		return []string{"**"}
	}
	return patterns
}

// inlineYAML writes a value as JSON, which is valid YAML that no text can break out of.
func inlineYAML(value any) string {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // Strings always encode.
	return strings.TrimSpace(b.String())
}

// addsOnly reports whether an insertion changes nothing in config but to put some instructions first.
func addsOnly(w *app.Workspace, before []byte, in *insertion, added []pipeline.Instruction) bool {
	want, err := w.ConfigInstead(config.File{Name: in.name, Data: before})
	if err != nil {
		return false
	}
	got, err := w.ConfigInstead(config.File{Name: in.name, Data: in.result()})
	if err != nil || len(got.Instructions) < len(added) || !reflect.DeepEqual(got.Instructions[:len(added)], added) {
		return false
	}
	got.Instructions, want.Instructions = nil, nil
	return reflect.DeepEqual(got, want)
}
