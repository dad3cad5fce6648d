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
	// globSyntax is matched by ?, since config takes a backslash for a Windows path.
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
	in, err := open(tree, cmp.Or(present.Name, ".lensgate.yml"))
	if err != nil {
		return nil, err
	}
	indent := "  "
	if key := slices.IndexFunc(in.old, instructionsKey.MatchString); key < 0 {
		in.added = []string{"instructions:"}
	} else {
		in.at = key + 1
		if i := slices.IndexFunc(in.old[in.at:], isContent); i >= 0 && listItem.MatchString(in.old[in.at+i]) {
			indent = listItem.FindStringSubmatch(in.old[in.at+i])[1]
		}
	}
	var added []pipeline.Instruction
	for _, p := range proposals {
		instruction := pipeline.Instruction{Paths: globs(p.Paths), Text: p.Rule}
		added = append(added, instruction)
		in.added = append(in.added, indent+"- paths: "+flow(instruction.Paths), indent+"  text: "+flow(instruction.Text))
	}
	if !addsOnly(w, present.Data, in, added) {
		return nil, fmt.Errorf("the rules cannot be added to %s as it is laid out; "+
			`give it a line "instructions:" with one "- paths:" item under another, or use --to %s`, in.name, rulesFile)
	}
	return in, nil
}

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

// flow writes a value as JSON, which is YAML that no text can break out of.
func flow(value any) string {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // strings always can be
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
