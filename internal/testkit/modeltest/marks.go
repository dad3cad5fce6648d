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
		return id == lens || lens == "together" && strings.Contains(prompt, "\n["+id+"]\n")
	}
	findings, verdict, question, file := []report.Finding{}, report.Clean, "", ""
	for line := range strings.SplitSeq(prompt, "\n") {
		if m := heading.FindStringSubmatch(line); m != nil {
			file = m[1]
		} else if m := marked.FindStringSubmatch(line); m != nil && readsFor(m[3]) {
			n, _ := strconv.Atoi(m[1])
			verdict = report.NeedsWork
			findings = append(findings, report.Finding{
				Severity: report.Severity(m[4]), Category: m[3], File: file, LineStart: n, LineEnd: n, Title: m[5], Detail: "Scripted.", Evidence: m[2],
			})
		} else if m := asks.FindStringSubmatch(line); m != nil {
			question = m[1]
		}
	}
	if question != "" {
		verdict = report.NeedsHuman
	}
	data, _ := json.Marshal(map[string]any{"findings": findings, "security": "none found", "data_integrity": "none found", "verdict": verdict, "decision": question})
	return string(data)
}
