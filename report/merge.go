package report

import (
	"cmp"
	"slices"
	"strings"
)

// A Tally accounts for every finding given:
// Given = Merged + Filtered + Dropped + Folded + Kept.
type Tally struct {
	Given    int `json:"given"`
	Merged   int `json:"merged"`   // collapsed into another finding
	Filtered int `json:"filtered"` // below the minimum severity
	Dropped  int `json:"dropped"`  // too incomplete to act on, or about code that does not exist
	Folded   int `json:"folded,omitempty"`
	Kept     int `json:"kept"`
}

// Merge collapses near-duplicates, removes what is below floor or incomplete,
// and sorts the rest, worst first. A finding that blocks is never removed. The
// result does not depend on the order of the input.
func Merge(findings []Finding, floor Severity) ([]Finding, Tally) {
	tally := Tally{Given: len(findings)}
	kept := []Finding{}
	for _, group := range cluster(findings) {
		tally.Merged += len(group) - 1
		f := collapse(group)
		switch {
		case f.Serious():
			f.Title = cmp.Or(f.Title, firstWords(f.Detail), "A serious problem was reported without a description")
			kept = append(kept, f)
		case floor != "" && f.Severity.rank() > floor.rank():
			tally.Filtered++
		case !f.isComplete():
			tally.Dropped++
		default:
			kept = append(kept, f)
		}
	}
	slices.SortFunc(kept, compare)
	tally.Kept = len(kept)
	return kept, tally
}

func (f Finding) isComplete() bool {
	return f.Severity.rank() >= 0 && f.File != "" && f.Title != "" && (f.Detail != "" || f.Evidence != "")
}

// compare is a total order: worst first, then by place, then by text.
func compare(a, b Finding) int {
	return cmp.Or(
		cmp.Compare(uint(a.Severity.rank()), uint(b.Severity.rank())), // an unknown severity sorts last
		cmp.Compare(a.File, b.File),
		cmp.Compare(a.LineStart, b.LineStart),
		cmp.Compare(a.LineEnd, b.LineEnd),
		cmp.Compare(a.Title, b.Title),
		cmp.Compare(b.Detail, a.Detail),
		cmp.Compare(b.Evidence, a.Evidence),
		cmp.Compare(b.Suggestion, a.Suggestion),
		cmp.Compare(a.Category, b.Category),
		slices.Compare(a.Lenses, b.Lenses),
		cmp.Compare(a.Repeats, b.Repeats),
		cmp.Compare(b.Replacement, a.Replacement),
	)
}

// A member is a finding in a group, with its text prepared for comparison.
type member struct {
	Finding
	wording
}

// cluster groups the reports of one defect. Each group is sorted, worst first.
func cluster(findings []Finding) [][]member {
	byFile := map[string][][]member{}
	for _, f := range slices.SortedFunc(slices.Values(findings), compare) {
		groups := byFile[f.File]
		joined := []member{{f, newWording(f)}}
		// A finding can be the link between two groups that share no words.
		groups = slices.DeleteFunc(groups, func(group []member) bool {
			if !canJoin(group, joined) {
				return false
			}
			joined = append(group, joined...)
			return true
		})
		byFile[f.File] = append(groups, joined)
	}
	var all [][]member
	for _, groups := range byFile {
		for _, group := range groups {
			slices.SortFunc(group, func(a, b member) int { return compare(a.Finding, b.Finding) })
			all = append(all, group)
		}
	}
	return all
}

// canJoin reports whether two groups are about one defect. That needs one pair of findings
// that match, and no pair that are known to be distinct.
func canJoin(a, b []member) bool {
	linked := false
	for _, x := range a {
		for _, y := range b {
			if areDistinct(x, y) {
				return false
			}
			linked = linked || areDuplicates(x, y)
		}
	}
	return linked
}

// areDistinct reports whether the lenses or linters themselves told two findings apart.
func areDistinct(x, y member) bool {
	if x.Repeats != y.Repeats && x.Repeats != "" && y.Repeats != "" {
		return true
	}
	oneLens := slices.Equal(x.Lenses, y.Lenses)
	// Each result of a linter is separate, and a waiver of one must not cover another.
	sameResult := oneLens && x.Title == y.Title && x.LineStart == y.LineStart
	if isByLinter(x.Finding) && isByLinter(y.Finding) && !sameResult {
		return true
	}
	return oneLens && (!areWithin(x.Finding, y.Finding, 0) || !x.restates(y.wording))
}

// areDuplicates reports whether two findings that are not known to be distinct describe one defect.
func areDuplicates(x, y member) bool {
	if slices.Equal(x.Lenses, y.Lenses) {
		return true // areDistinct has already applied the stricter test for one lens.
	}
	if areWithin(x.Finding, y.Finding, 0) {
		return x.agrees(y.wording)
	}
	return areWithin(x.Finding, y.Finding, nearLines) && x.agrees(y.wording) && !quoteDifferentCode(x.Finding, y.Finding)
}

func isByLinter(f Finding) bool { return len(f.Origins) > 0 && f.Origins[0].Kind == FromLinter }

// nearLines is how far apart two lenses may place one defect.
const nearLines = 3

// areWithin reports whether the lines of two findings overlap, or are at most slack lines apart.
func areWithin(a, b Finding, slack int) bool {
	return a.LineStart <= max(b.LineEnd, b.LineStart)+slack && b.LineStart <= max(a.LineEnd, a.LineStart)+slack
}

// quoteDifferentCode reports whether neither finding's quote contains the other's.
func quoteDifferentCode(a, b Finding) bool {
	x, y := strings.TrimSpace(a.Evidence), strings.TrimSpace(b.Evidence)
	return !strings.Contains(x, y) && !strings.Contains(y, x)
}

// collapse makes one finding of a group: the worst, with its empty fields filled in from the others.
func collapse(group []member) Finding {
	f := group[0].Finding
	f.Lenses, f.Origins, f.AlsoTitled = nil, nil, nil
	for _, m := range group {
		f.Title = cmp.Or(f.Title, m.Title)
		f.Detail = cmp.Or(f.Detail, m.Detail)
		f.Evidence = cmp.Or(f.Evidence, m.Evidence)
		f.Suggestion = cmp.Or(f.Suggestion, m.Suggestion)
		if f.Replacement == "" && m.LineStart == f.LineStart && m.LineEnd == f.LineEnd {
			f.Replacement, f.Replaces = m.Replacement, m.Replaces
		}
		f.Repeats = cmp.Or(f.Repeats, m.Repeats)
		f.Lenses = append(f.Lenses, m.Lenses...)
		f.Origins = append(f.Origins, m.Origins...)
		f.Late = f.Late && m.Late
		if m.Title != "" && m.Title != f.Title && !slices.Contains(f.AlsoTitled, m.Title) {
			f.AlsoTitled = append(f.AlsoTitled, m.Title)
		}
	}
	slices.Sort(f.Lenses)
	f.Lenses = slices.Compact(f.Lenses)
	return f
}

func firstWords(text string) string {
	const most = 14
	words := strings.Fields(text)
	if len(words) > most {
		return strings.Join(words[:most], " ") + "…"
	}
	return strings.Join(words, " ")
}
