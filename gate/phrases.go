package gate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/report"
)

// describePlace says where a finding is, with a leading space, or returns "" if it has no file.
func describePlace(f report.Finding) string {
	switch {
	case f.File == "":
		return ""
	case f.LineStart == 0:
		return " in " + f.File
	}
	return fmt.Sprintf(" at %s:%d", f.File, f.LineStart)
}

// asSentence puts text on one line and ends it with a stop.
func asSentence(text string) string {
	text = strings.Join(strings.Fields(text), " ")
	if strings.TrimRight(text, ".?!") != text {
		return text
	}
	return text + "."
}

// pathsWithVerb names the first few paths, with the verb that fits their number.
func pathsWithVerb(paths []string) string {
	const most = 5
	switch {
	case len(paths) == 1:
		return paths[0] + " was"
	case len(paths) > most:
		return fmt.Sprintf("%s and %d more files were", strings.Join(paths[:most], ", "), len(paths)-most)
	}
	return strings.Join(paths, ", ") + " were"
}

// skipRules names the rules that skipped the files, each once.
func skipRules(files []report.File) string {
	var rules []string
	for _, f := range files {
		rule, _, _ := strings.Cut(f.Reason, ":")
		rules = append(rules, rule)
	}
	slices.Sort(rules)
	return strings.Join(slices.Compact(rules), ", ")
}

// blockerNoun names the kind of finding that holds, in the singular for one and else in the plural.
func (d *decider) blockerNoun(n int) string {
	noun := "findings"
	if n == 1 {
		noun = "finding"
	}
	if len(d.policy.Paths) > 0 || d.policy.forPath("").BlockAt != "" {
		return "blocking " + noun
	}
	return noun + " above medium"
}

// summarize says in a few words what a set of holds amounts to.
func (d *decider) summarize(holds []hold) string {
	count := map[report.CauseKind]int{}
	var regions []string
	for _, h := range holds {
		count[h.Kind]++
		if h.Region != "" {
			regions = append(regions, h.Region)
		}
	}
	var parts []string
	if n := count[report.CauseBlocker]; n > 0 {
		parts = append(parts, fmt.Sprintf("%d %s", n, d.blockerNoun(n)))
	}
	if count[report.CauseQuestion] > 0 {
		parts = append(parts, "a question for a person")
	}
	if len(regions) > 0 {
		parts = append(parts, "regions that are not signed off ("+strings.Join(regions, ", ")+")")
	} else if count[report.CauseUnsigned] > 0 {
		parts = append(parts, "regions that are not signed off (no walkthrough is filed)")
	}
	if count[report.CauseFailed] > 0 {
		parts = append(parts, "a failed review")
	}
	if count[report.CauseUnreviewed] > 0 {
		parts = append(parts, "content that no whole review has read")
	}
	return strings.Join(parts, " and ")
}
