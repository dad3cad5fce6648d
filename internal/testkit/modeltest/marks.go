package modeltest

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"

	"github.com/lensgate/lensgate/report"
)

// Clean is the reply of a lens that found nothing.
const Clean = `{"findings": [], "security": "none found", "data_integrity": "none found", "verdict": "clean", "decision": ""}`

// Stands is the reply of a second check that refutes nothing.
const Stands = `{"reason": "Scripted.", "lookups": [], "file": "", "line": 0, "quote": "", "verdict": "stands"}`

// Explained is the reply to a call for a summary, or for the answer to a question.
const Explained = `{"summary": "A scripted explanation."}`

var (
	heading = regexp.MustCompile(`^### (.*) \(\w`)
	marked  = regexp.MustCompile(`^(\d+)\+(.*BUG (\w+) (\w+): (.*))`)
	asks    = regexp.MustCompile(`^\d+\+.*ASK: (.*)`)
)

// ByMarks returns the reply of a model that believes comments. An added line with
// "BUG lens severity: title" is a finding of that lens, and one with "ASK:
// question" is a question for a person.
//
// Every finding stands its second check.
func ByMarks(lens, prompt string) string {
	if lens == report.CheckLens {
		return Stands
	}
	if lens == "summary" || lens == "ask" {
		return Explained
	}
	readsFor := func(id string) bool {
		return id == lens || (lens == "together" && strings.Contains(prompt, "\n["+id+"]\n"))
	}
	findings := []report.Finding{}
	verdict := report.Clean
	var question, file string
	for line := range strings.SplitSeq(prompt, "\n") {
		fileMatch := heading.FindStringSubmatch(line)
		bugMatch := marked.FindStringSubmatch(line)
		askMatch := asks.FindStringSubmatch(line)
		switch {
		case fileMatch != nil:
			file = fileMatch[1]
		case bugMatch != nil && readsFor(bugMatch[3]):
			verdict = report.NeedsWork
			findings = append(findings, markedFinding(file, bugMatch))
		case askMatch != nil:
			question = askMatch[1]
		}
	}
	if question != "" {
		verdict = report.NeedsHuman
	}
	data, _ := json.Marshal(object{
		"findings": findings, "security": "none found", "data_integrity": "none found", "verdict": verdict, "decision": question,
	})
	return string(data)
}

// markedFinding makes a finding from a match of [marked].
func markedFinding(file string, match []string) report.Finding {
	line, _ := strconv.Atoi(match[1])
	return report.Finding{
		File:      file,
		LineStart: line,
		LineEnd:   line,
		Evidence:  match[2],
		Category:  match[3],
		Severity:  report.Severity(match[4]),
		Title:     match[5],
		Detail:    "Scripted.",
	}
}
