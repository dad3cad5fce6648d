package insight

import (
	"slices"

	"github.com/lensgate/lensgate/internal/index/symbols"
)

// A Reach is a symbol that a hunk changes, and the files that refer to it.
type Reach struct {
	Symbol string   `json:"symbol"`
	Files  []string `json:"files"`
	Tests  []string `json:"tests"`
}

// Reach says what the last studied change reaches from one hunk of a file, or else
// why that cannot be told.
func (x *Index) Reach(file string, hunk int) (all []Reach, obstacle string) {
	if x.last == nil || x.last.files[file] == nil {
		return nil, "there is no symbol index"
	}
	c := x.last.files[file]
	obstacle = c.whyUnranked(len(x.spans[file]))
	if obstacle != "" {
		return nil, obstacle
	}
	for _, d := range c.hunks[hunk].defines {
		r := Reach{Symbol: title(d), Files: []string{}, Tests: []string{}}
		for _, use := range x.last.users[d.ID()] {
			if symbols.IsTest(use.From.Path) {
				r.Tests = append(r.Tests, use.From.Path)
			} else {
				r.Files = append(r.Files, use.From.Path)
			}
		}
		r.Files = slices.Compact(r.Files)
		r.Tests = slices.Compact(r.Tests)
		all = append(all, r)
	}
	return all, ""
}
