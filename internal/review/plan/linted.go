package plan

import (
	"fmt"

	"github.com/lensgate/lensgate/lenses"
)

// addLinted shows each part with what linters found in its file, as far as the window has
// room. That is no part of a stored answer's key: a new run of a linter is no reason to pay
// for a file again.
func (p *Plan) addLinted(frame int) {
	const mostInFile = 20
	lines, counts := map[string]string{}, map[string]int{}
	for _, f := range p.Linted {
		counts[f.File]++
		if counts[f.File] <= mostInFile {
			lines[f.File] += lenses.LinterLine(f)
		}
	}
	for _, part := range p.Parts {
		text := lines[part.File]
		if more := counts[part.File] - mostInFile; more > 0 {
			text += fmt.Sprintf("(and %d more in this file)\n", more)
		}
		tokens := p.Sizer.Count(text)
		if text != "" && frame+part.tokens+tokens <= p.Sizer.Ceiling() {
			part.linted = text
			part.tokens += tokens
		}
	}
}
