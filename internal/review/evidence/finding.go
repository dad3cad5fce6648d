package evidence

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/internal/review/shorten"
	"github.com/lensgate/lensgate/report"
)

// PrepareFindings gives findings their origin, their files' true names and their thresholds, and masks
// secrets before anything is cut to length.
func (c *Code) PrepareFindings(findings []report.Finding, kind report.OriginKind, name string) []report.Finding {
	const longestTitle, longestText = 240, 4000
	findings = slices.Clone(findings)
	for i := range findings {
		f := &findings[i]
		f.Lenses = []string{name}
		f.Origins = []report.Origin{{Kind: kind, Name: name, Severity: f.Severity}}
		f.File = c.TrueName(f.File)
		f.BlockAt = c.BlockAt(f.File)
		f.Category = shorten.Text(c.Mask.Known(cmp.Or(f.Category, name)), longestTitle)
		f.Title = shorten.Text(strings.Join(strings.Fields(c.Mask.Known(f.Title)), " "), longestTitle)
		for _, text := range []*string{&f.Detail, &f.Evidence, &f.Suggestion} {
			*text = shorten.Text(c.Mask.Known(*text), longestText)
		}
		// A replacement that is cut here is still over longestReplacement, so it is never offered.
		f.Replacement = shorten.Text(c.Mask.Known(f.Replacement), 2*longestReplacement)
	}
	return findings
}

// TrueName maps the ways that a model writes a path to the changed file that it
// means. A name that fits no changed file, or several, is left as it came.
func (c *Code) TrueName(name string) string {
	if name == "" || c.Change.File(name) != nil {
		return name
	}
	plain := path.Clean(strings.ReplaceAll(strings.Trim(name, "`\"'"), `\`, "/"))
	for _, prefix := range []string{"", "/", "a/", "b/"} {
		if rest, ok := strings.CutPrefix(plain, prefix); ok && c.Change.File(rest) != nil {
			return rest
		}
	}
	var fits []string
	for _, f := range c.Change.Files {
		if f.OldPath == plain || strings.HasSuffix(f.Path, "/"+plain) || strings.HasPrefix(plain, f.Path+" (") {
			fits = append(fits, f.Path)
		}
	}
	if len(fits) == 1 {
		return fits[0]
	}
	return c.Mask.Known(plain)
}
