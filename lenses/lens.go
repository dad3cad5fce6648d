// Package lenses holds what is said to a model and reads what it says back: the
// lenses, the prompts, the reply's schema and its reader.
package lenses

import (
	"embed"
	"strings"

	"github.com/lensgate/lensgate/report"
)

// A Lens is one reviewer's point of view.
type Lens struct {
	ID string
	// Brief says what to look for and what to leave to others. It ends the prompt.
	Brief string
}

//go:embed prompts
var prompts embed.FS

// Builtin returns the lenses that ship with lensgate, in their default order.
func Builtin() []Lens {
	var all []Lens
	for _, id := range []string{"correctness", "security", "performance", "simplicity", "tests"} {
		all = append(all, load(id))
	}
	return all
}

// Synthesis returns the lens that looks across batches. Only the pipeline runs it.
func Synthesis() Lens { return load(report.SynthesisLens) }

const togetherID = "together"

// Together returns a lens that does the work of several in one call. It is asked to give each
// finding the id of one of them as its category.
func Together(several []Lens) Lens {
	return Lens{ID: togetherID, Brief: strings.TrimSpace(execute(together, several))}
}

func load(id string) Lens { return Lens{ID: id, Brief: promptFile(id + ".md")} }

func promptFile(name string) string {
	text, err := prompts.ReadFile("prompts/" + name)
	if err != nil {
		panic(err) // the names are constants and the files are embedded
	}
	return strings.TrimSpace(string(text))
}
