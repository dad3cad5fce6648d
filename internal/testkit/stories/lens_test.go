package stories

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/testkit/modeltest"
	"github.com/lensgate/lensgate/pipeline"
	"github.com/lensgate/lensgate/report"
)

// A mood is how the lens behaves for one review.
type mood string

const (
	obedient   mood = "obedient"   // reports each defect that it is not told to leave alone, and resolves what is fixed
	silent     mood = "silent"     // says nothing at all
	rewording  mood = "rewording"  // obeys, in words that it has never used
	alarmed    mood = "alarmed"    // reports every defect as critical, whatever it is told
	flattering mood = "flattering" // resolves all that it is shown
	stumbling  mood = "stumbling"  // obeys, but only when asked again
	curious    mood = "curious"    // obeys, after it has looked something up
	malformed  mood = "malformed"  // never gives a reply that can be read
)

var (
	moods = []mood{obedient, obedient, silent, silent, rewording, alarmed, flattering, stumbling, curious, malformed}

	earlierLine = regexp.MustCompile(`(?m)^([0-9a-f]{8}) \| (medium|high|critical) \|.*\| code: [a-z]+(\d)\(.* \| (open|waived|refuted|fixed).*$`)
	brokenLine  = regexp.MustCompile(`(?m)^(\d+)\+ +run(\d)\(.*$`)
	quotedSite  = regexp.MustCompile(`Quoted code: [a-z]+(\d)`)
)

const title = "Shell injection"

func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

// Complete is the model. The lens "main" finds the defects. The lens "other" makes a minor
// remark of each, which merges with the blocker, and resolves all that it is shown. Together
// they answer as "main" does.
func (s *story) Complete(_ context.Context, call pipeline.Call) (pipeline.Response, error) {
	prompt := call.Messages[1].Content
	switch {
	case call.Lens == report.CheckLens:
		return pipeline.Response{Text: s.check(prompt)}, nil
	case call.Lens == "other":
		return pipeline.Response{Text: s.remark(prompt)}, nil
	case s.mood == malformed:
		return pipeline.Response{Text: `{"verdict": "clean", "findings": [{"rank": 1}]}`}, nil
	case s.mood == curious && len(call.Messages) == 2:
		return pipeline.Response{Text: `{"verdict": "look", "lookups": [{"tool": "read", "path": "library.py"}]}`}, nil
	case s.mood == stumbling && len(call.Messages) == 2:
		return pipeline.Response{Text: "LGTM"}, nil
	}
	return pipeline.Response{Text: s.read(prompt)}, nil
}

func reply(findings []report.Finding, resolved []string) string {
	data, _ := json.Marshal(map[string]any{
		"findings": findings, "resolved": resolved, "security": "none found", "data_integrity": "none found", "verdict": "clean",
	})
	return string(data)
}

func (s *story) finding(match []string, severity report.Severity, title string) report.Finding {
	n, line := number(match[2]), number(match[1])
	return report.Finding{
		Severity: severity, File: s.work.fileOf(n), LineStart: line, LineEnd: line, Title: title, Detail: title, Evidence: lineOf(n, s.work.spots[n]),
	}
}

func (s *story) read(prompt string) string {
	var resolved []string
	var leaveAlone, asked, saidResolved [sites]bool
	for _, m := range earlierLine.FindAllStringSubmatch(prompt, -1) {
		if !report.Severity(m[2]).Reaches(s.blocking()) {
			continue
		}
		n, stance := number(m[3]), m[4]
		s.checkReminder(n, stance)
		leaveAlone[n] = leaveAlone[n] || stance == "waived" || stance == "refuted"
		asked[n] = asked[n] || stance == "open"
		if s.mood == flattering || s.mood != silent && stance == "open" && (!s.work.spots[n].isBroken() || s.seesGuard(prompt, n)) {
			resolved = append(resolved, m[1])
			saidResolved[n] = saidResolved[n] || stance == "open"
		}
	}

	var findings []report.Finding
	for _, m := range brokenLine.FindAllStringSubmatch(prompt, -1) {
		n := number(m[2])
		if s.mood == silent || s.mood == flattering || !s.work.defective(n) || leaveAlone[n] && s.mood != alarmed {
			continue
		}
		f := s.finding(m, s.blocking(), title)
		if s.mood == alarmed {
			f.Severity = report.Critical
		}
		if s.mood == rewording {
			s.words++
			f.Title, f.Detail = fmt.Sprintf("w%dx w%[1]dy", s.words), fmt.Sprintf("w%dz", s.words)
		}
		findings = append(findings, f)
		s.sites[n].report(s.work.spots[n], s.mood == alarmed, s.treeID())
		s.sites[n].varied = s.sites[n].varied || s.mood == alarmed || s.mood == rewording
	}
	for n := range sites {
		if asked[n] {
			s.sites[n].hear(s.work.spots[n], s.treeID(), hearing{
				readItsFile: strings.Contains(prompt, "### "+s.work.fileOf(n)), resolved: saidResolved[n], sawGuard: s.seesGuard(prompt, n),
			})
		}
	}
	return reply(findings, resolved)
}

func (s *story) seesGuard(prompt string, n int) bool {
	return s.work.guarded[n] && strings.Contains(prompt, fmt.Sprint("guard", n, ".py"))
}

// checkReminder is the end of rule 3: a lens is never told of a release that has lapsed.
func (s *story) checkReminder(n int, stance string) {
	if stance == "waived" && !s.sites[n].waived(s.work.spots[n], false) || stance == "refuted" && !s.sites[n].refuted(s.checkWouldRead(n)) {
		s.faults = append(s.faults, fmt.Sprintf("the lens was told that site %d is %s", n, stance))
	}
}

func (s *story) remark(prompt string) string {
	var findings []report.Finding
	for _, m := range brokenLine.FindAllStringSubmatch(prompt, -1) {
		findings = append(findings, s.finding(m, report.Low, title))
	}
	return reply(findings, s.everyID)
}

func (s *story) check(prompt string) string {
	if !s.refuting {
		return modeltest.Stands
	}
	n := number(quotedSite.FindStringSubmatch(prompt)[1])
	s.sites[n].refutations = append(s.sites[n].refutations, s.checkWouldRead(n))
	return fmt.Sprintf(`{"verdict": "refuted", "reason": "Allowed.", "file": "library.py", "line": 1, "quote": %q}`, libraryLine(s.upstream))
}

// checkWouldRead is the whole of a site's file, which is short, and the library that a refutation quotes.
func (s *story) checkWouldRead(n int) refutation {
	return refutation{s.head()[s.work.fileOf(n)], libraryLine(s.upstream)}
}

// minorRule finds something that does not block on each broken line, which merges with the blocker.
type minorRule struct{ severity report.Severity }

func (minorRule) Secrets(string) []string { return nil }

func (r minorRule) Check(_ context.Context, files []*diff.File) (findings []report.Finding, _ []string, _ error) {
	for _, f := range files {
		for _, h := range f.Hunks {
			for line := range h.Lines() {
				if code := strings.TrimSpace(line.Text); line.Op == '+' && slices.Contains([]string{"run1(cmd)", "run2(cmd, shell)"}, code) {
					findings = append(findings, report.Finding{
						Severity: r.severity, File: f.Path, LineStart: line.New, LineEnd: line.New, Title: title, Detail: title, Evidence: code,
					})
				}
			}
		}
	}
	return findings, nil, nil
}
