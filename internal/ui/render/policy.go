package render

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/lensgate/lensgate/report"
)

// policyOf says what was asked of a file. It is "" in a project with no policy of its own.
func policyOf(f report.File) string {
	hasDefaults := f.Policy == "" && f.BlockAt == "" && len(f.Needs) == 0
	if f.Status == report.FileSkipped || hasDefaults {
		return ""
	}
	line := fmt.Sprintf("policy %s: blocks at %s", cmp.Or(f.Policy, "default"), cmp.Or(f.BlockAt, report.High))
	if len(f.Needs) > 0 {
		line += ", needs " + strings.Join(f.Needs, ", ")
	}
	return line
}

// policyLines has a line for each policy that the files got.
func policyLines(r *report.Report) (lines []string) {
	const most = 5
	files := map[string][]string{}
	for _, f := range r.Files {
		policy := strings.TrimPrefix(policyOf(f), "policy ")
		if policy != "" && files[policy] == nil {
			lines = append(lines, policy)
		}
		files[policy] = append(files[policy], f.Path)
	}
	for i, policy := range lines {
		lines[i] += " (" + listFirst(files[policy], most) + ")"
	}
	return lines
}

// importLine accounts for one tool's results.
func importLine(imported report.Import) string {
	line := fmt.Sprintf("%s in %s: %s, %d on changed lines",
		imported.Tool, imported.File, Plural(imported.Results, "result"), imported.Kept)
	if imported.Suppressed > 0 {
		line += fmt.Sprintf(", %d suppressed", imported.Suppressed)
	}
	if imported.Unplaced > 0 {
		line += fmt.Sprintf(", %d in no known file", imported.Unplaced)
	}
	return line
}
