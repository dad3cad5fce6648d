package console

import (
	"html/template"
	"net/url"
	"slices"

	"github.com/lensgate/lensgate/internal/index/order"
	"github.com/lensgate/lensgate/internal/review/regions"
	"github.com/lensgate/lensgate/report"
)

// A scope is the part of a change that the Changes tab shows.
type scope struct {
	Region    *report.Region
	Gone      string // the id of a region that was asked for, and is no more
	Generated int    // how many generated files are hidden
	// Query asks for the same scope again.
	Query template.URL

	steps []order.Step
}

// newScope narrows the steps to the region that was asked for, and hides generated files.
// Neither is done if it would hide the wanted file.
func newScope(r request, all []report.Region, wanted string) scope {
	s, query := scope{steps: r.Steps}, url.Values{}
	id := r.FormValue("region")
	if id != "" {
		region, err := regions.Find(all, id)
		if err != nil {
			s.Gone = id
		} else if r.File(wanted) == nil || slices.Contains(region.Files, wanted) {
			files := map[string]bool{}
			for _, file := range region.Files {
				files[file] = true
			}
			s.Region = &region
			s.steps = order.Keep(r.Steps, func(p order.Passage) bool { return files[p.File] })
			query.Set("region", region.ID)
		}
	}

	isGenerated := func(step order.Step) bool { return step.Kind == report.Generated }
	handwritten := slices.DeleteFunc(slices.Clone(s.steps), isGenerated)
	hidesWanted := slices.ContainsFunc(s.steps, func(step order.Step) bool {
		return isGenerated(step) && step.Passages[0].File == wanted
	})
	hidesWholeRegion := s.Region != nil && len(handwritten) == 0
	if r.FormValue("generated") != "" || hidesWanted || hidesWholeRegion {
		query.Set("generated", "1")
	} else {
		s.Generated = len(s.steps) - len(handwritten)
		s.steps = handwritten
	}
	s.Query = template.URL(query.Encode())
	return s
}

// has reports whether a file is in the scope's region. With no region, every file is.
func (s scope) has(file string) bool { return s.Region == nil || slices.Contains(s.Region.Files, file) }

// passages yields each passage with the index of its step.
func (s scope) passages(yield func(int, order.Passage) bool) {
	for i, step := range s.steps {
		for _, p := range step.Passages {
			if !yield(i, p) {
				return
			}
		}
	}
}
