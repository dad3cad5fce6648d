package pipeline

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/internal/review/mask"
	"github.com/lensgate/lensgate/report"
)

// tidy credits findings to a lens, gives their files their true names, and
// masks secrets before anything is cut to length.
func (p *Plan) tidy(findings []report.Finding, lens string) []report.Finding {
	const longestTitle, longestText = 240, 4000
	findings = slices.Clone(findings)
	for i := range findings {
		f := &findings[i]
		f.Lenses, f.Category, f.File = []string{lens}, clip(p.mask.Replace(cmp.Or(f.Category, lens)), longestTitle), p.trueName(f.File)
		f.Title = clip(strings.Join(strings.Fields(p.mask.Replace(f.Title)), " "), longestTitle)
		for _, text := range []*string{&f.Detail, &f.Evidence, &f.Suggestion} {
			*text = clip(p.mask.Replace(*text), longestText)
		}
	}
	return findings
}

// trueName maps the ways that a model writes a path to the changed file that it
// means. A name that fits no changed file, or several, is left as it came.
func (p *Plan) trueName(name string) string {
	if name == "" || p.change.byPath[name] != nil {
		return name
	}
	plain := path.Clean(strings.ReplaceAll(strings.Trim(name, "`\"'"), `\`, "/"))
	for _, prefix := range []string{"", "/", "a/", "b/"} {
		if rest, ok := strings.CutPrefix(plain, prefix); ok && p.change.byPath[rest] != nil {
			return rest
		}
	}
	var fits []string
	for _, f := range p.change.Files {
		if f.OldPath == plain || strings.HasSuffix(f.Path, "/"+plain) || strings.HasPrefix(plain, f.Path+" (") {
			fits = append(fits, f.Path)
		}
	}
	if len(fits) == 1 {
		return fits[0]
	}
	return p.mask.Replace(plain)
}

// pairUp prepares two kinds of echo for merging, which goes by place and words.
func pairUp(findings []report.Finding) {
	for i := range findings {
		echo := &findings[i]
		aboutMask := echo.Lenses[0] != report.RulesLens && strings.Contains(strings.ToUpper(echo.Title), mask.Mark[1:len(mask.Mark)-1])
		if echo.File != "" && !aboutMask {
			continue
		}
		for _, f := range findings {
			// A remark on the mask is the rules' finding, seen from the other side.
			onSecret := aboutMask && f.File == echo.File && f.Lenses[0] == report.RulesLens && strings.Contains(f.Evidence, mask.Mark)
			// One lens's bare statement may be another's finding.
			stated := echo.File == "" && f.File != "" && f.Severity.Blocks() && f.Lenses[0] != echo.Lenses[0] && report.SameDefect(*echo, f)
			if onSecret || stated {
				f.Lenses = echo.Lenses
				if stated && echo.Severity == report.Critical {
					f.Severity = report.Critical
				}
				*echo = f
				break
			}
		}
	}
}
