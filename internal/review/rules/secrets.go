package rules

import (
	"cmp"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/report"
)

// scanner applies gitleaks's rules. If a rule's keyword is anywhere in a text, its pattern is run
// on all of that text, so most rules are given small windows. Those whose matches can be long
// are given the whole text.
type scanner struct{ windowed, whole *ruleSet }

var longRules = []string{"private-key", "kubernetes-secret-yaml", "curl-auth-header", "curl-auth-user", "jwt"}

var loadScanner = sync.OnceValues(func() (*scanner, error) {
	file, err := readRules()
	if err != nil {
		return nil, err
	}
	isLong := func(r *secretRule) bool { return slices.Contains(longRules, r.ID) }
	return &scanner{
		windowed: newRuleSet(file, func(r *secretRule) bool { return !isLong(r) }),
		whole:    newRuleSet(file, isLong),
	}, nil
})

// A leak is one secret, as the pieces to mask: one for each of its lines.
type leak struct {
	rule   string
	values []string
}

const shortestSecret = 6

func (s *scanner) scan(path, text string) []leak {
	var leaks []leak
	seen := map[string]bool{}
	add := func(rule, secret string) {
		l := leak{rule: rule}
		for line := range strings.Lines(secret) {
			line = strings.TrimSpace(line)
			if len(line) >= shortestSecret && !pemFrame.MatchString(line) {
				l.values = append(l.values, diff.Text(line))
			}
		}
		if len(l.values) > 0 && !seen[rule+secret] {
			seen[rule+secret] = true
			leaks = append(leaks, l)
		}
	}
	run := func(rules *ruleSet, text string) {
		for _, found := range rules.find(path, text) {
			add(found.rule, found.secret)
		}
	}
	run(s.whole, text)
	for window := range windows(text) {
		run(s.windowed, window)
	}
	if strings.Contains(text, "PRIVATE KEY") {
		for _, part := range partialKey.FindAllString(text, -1) {
			add("private-key", part)
		}
	}
	// The generic rule goes last, so that a secret is reported under a more specific rule if one matched.
	rank := func(l leak) int {
		if l.rule == genericRule {
			return 1
		}
		return 0
	}
	slices.SortFunc(leaks, func(a, b leak) int {
		return cmp.Or(rank(a)-rank(b), cmp.Compare(a.rule, b.rule), slices.Compare(a.values, b.values))
	})
	return leaks
}

const genericRule = "generic-api-key"

var (
	pemFrame = regexp.MustCompile(`^-----(BEGIN|END)[ A-Z0-9_-]*-----$`)
	// partialKey matches a key of which a hunk shows only one end.
	partialKey = regexp.MustCompile(`-----BEGIN[ A-Z0-9]*PRIVATE KEY-----(\s+[A-Za-z0-9+/=]{40,})+|` +
		`([A-Za-z0-9+/=]{40,}\s+)+([A-Za-z0-9+/=]+\s+)?-----END[ A-Z0-9]*PRIVATE KEY-----`)
)

// windows yields runs of whole lines that overlap by a line, since a name and
// its value may be on two. A very long line is cut into overlapping pieces.
func windows(text string) iter.Seq[string] {
	const size, longest, overlap = 768, 8192, 1024
	return func(yield func(string) bool) {
		for {
			end := min(len(text), longest)
			if i := strings.IndexByte(text[min(size, end):end], '\n'); i >= 0 {
				end = size + i + 1
			}
			if !yield(text[:end]) || end == len(text) {
				return
			}
			lastLine := strings.LastIndexByte(text[:end-1], '\n') + 1
			text = text[max(lastLine, end-overlap, end/2):]
		}
	}
}

// checkFile scans all that a lens would be shown: removed lines, context and
// hunk headings too. Only an added line makes a finding.
func (s *scanner) checkFile(f *diff.File) (findings []report.Finding, secrets []string) {
	var text strings.Builder
	text.Grow(f.Size)
	for _, h := range f.Hunks {
		text.WriteString(h.Section + "\n")
		for line := range h.Lines() {
			text.WriteString(strings.ReplaceAll(line.Text, "\x00", ""))
			text.WriteByte('\n')
		}
	}
	leaks := s.scan(f.Path, text.String())
	for _, l := range leaks {
		secrets = append(secrets, l.values...)
	}
	if len(leaks) > 0 {
		findings = locate(f, leaks)
	}
	return findings, secrets
}

// locate makes a finding of the first added line that holds a part of each leak.
func locate(f *diff.File, leaks []leak) []report.Finding {
	// Each value is replaced by its leak's index between two NUL bytes, so one pass over a line finds them all.
	var pairs []string
	for i, l := range leaks {
		for _, value := range l.values {
			pairs = append(pairs, value, fmt.Sprintf("\x00%d\x00", i))
		}
	}
	tagger := strings.NewReplacer(pairs...)
	var findings []report.Finding
	reported := map[int]bool{}
	for _, h := range f.Hunks {
		for line := range h.Lines() {
			if line.Op != '+' {
				continue
			}
			parts := strings.Split(tagger.Replace(diff.Text(strings.ReplaceAll(line.Text, "\x00", ""))), "\x00")
			for j := 1; j < len(parts); j += 2 {
				i, _ := strconv.Atoi(parts[j])
				if !reported[i] {
					reported[i] = true
					findings = append(findings, placeOnLine(f, line, leakFinding(leaks[i].rule)))
				}
			}
		}
	}
	return findings
}

func leakFinding(rule string) report.Finding {
	f := report.Finding{
		Severity: report.High, Category: "security", Title: "A secret is committed (" + rule + ")",
		Detail:     "The value has the form of a live credential. Anyone who can read the repository or its history can use it.",
		Suggestion: "Revoke it, and read its replacement from the environment or a secret store.",
	}
	if rule == genericRule { // it goes by a name and by entropy, and is too often wrong to block
		f.Severity, f.Title = report.Medium, "A value that may be a secret is committed"
		f.Detail = "A random-looking value is assigned to a name that suggests a credential."
	}
	return f
}
