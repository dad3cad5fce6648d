// Package explain asks a model for words that are meant for a person: what a change does,
// and the answer to a question about a finding. Neither has any part in a decision.
package explain

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strings"

	"github.com/lensgate/lensgate/internal/review/calls"
	"github.com/lensgate/lensgate/internal/review/digest"
	"github.com/lensgate/lensgate/internal/review/evidence"
	"github.com/lensgate/lensgate/internal/review/shorten"
	"github.com/lensgate/lensgate/lenses"
	"github.com/lensgate/lensgate/report"
)

var (
	//go:embed summary.md
	summaryInstructions string
	//go:embed ask.md
	askInstructions string
)

const (
	summarySchema = `{"type":"object","properties":{"summary":{"type":"string"}},` +
		`"required":["summary"],"additionalProperties":false}`
	lookupSchema = `{"type":"object","properties":{"tool":{"type":"string","enum":["read","read_old","search"]},` +
		`"path":{"type":"string"},"query":{"type":"string"},"line":{"type":"integer"}},` +
		`"required":["tool","path","query","line"],"additionalProperties":false}`
	askSchema = `{"type":"object","properties":{"lookups":{"type":"array","items":` + lookupSchema + `},` +
		`"answer":{"type":"string"}},"required":["lookups","answer"],"additionalProperties":false}`

	// mostTokens bounds a first prompt, so that these calls cost little beside a review.
	mostTokens  = 12_000
	mostLookups = 4 // in one turn
)

// A Task is one conversation, worked out before any call.
type Task struct {
	Call calls.Call
	// Turns is the most calls that it takes, apart from retries.
	Turns int

	code    *evidence.Code
	sizer   calls.Sizer
	room    int // tokens, for the data of the first prompt
	longest int // bytes of the result
}

func newTask(code *evidence.Code, sizer calls.Sizer, turns, longest int) *Task {
	const instructionTokens = 700
	room := min(sizer.Budget()/turns-instructionTokens, mostTokens)
	return &Task{Turns: turns, code: code, sizer: sizer, room: room, longest: longest}
}

// Summary returns the task of saying what a change does.
func Summary(code *evidence.Code, sizer calls.Sizer, title string) *Task {
	t := newTask(code, sizer, 1, 900)
	var files, shown strings.Builder
	for _, f := range code.Change.Files {
		fmt.Fprintf(&files, "%s +%d -%d\n", lenses.Heading(f), f.Added, f.Deleted)
	}
	list := t.fit(code.Mask.Known(files.String()), t.room/4)

	// Each file has an equal share of what is left, so that a large one cannot crowd out the rest.
	const leastShare = 200
	left := t.room - sizer.Count(list)
	for i, f := range code.Change.Read {
		if left < leastShare {
			shown.WriteString("(The other files are not shown.)\n")
			break
		}
		text := t.fit(code.Show(f), max(left/(len(code.Change.Read)-i), leastShare))
		left -= sizer.Count(text)
		shown.WriteString(text)
	}
	prompt := block("title", code.Mask.Any(title)) + block("files", list) + block("diff", shown.String()) +
		"Say what this change does."
	t.Call = calls.Call{Lens: "summary", Schema: summarySchema, Messages: calls.Opening(summaryInstructions, prompt)}
	return t
}

// Answer returns the task of answering a question about a finding. earlier is what has
// been said about it so far, newest first.
func Answer(code *evidence.Code, sizer calls.Sizer, f report.Finding, earlier []string, question string) *Task {
	t := newTask(code, sizer, 3, 4000)
	finding := fmt.Sprintf("%s:%d: %s\nSeverity: %s\nScenario: %s\nQuoted code: %s\nSuggested fix: %s",
		f.File, f.LineStart, f.Title, f.Severity, f.Detail, f.Evidence, f.Suggestion)
	changed := ""
	if file := code.Change.File(f.File); file != nil {
		changed = code.Show(file)
	}
	prompt := block("finding", t.fit(code.Mask.Any(finding), t.room/8)) +
		block("code", t.fit(code.LookUp(evidence.CheckOpening(f)), t.room/3)) +
		block("changed-lines", t.fit(changed, t.room/4)) +
		block("thread-newest-first", t.fit(code.Mask.Any(strings.Join(earlier, "\n")), t.room/8)) +
		block("question", code.Mask.Any(question)) + "Answer the question."
	t.Call = calls.Call{Lens: "ask", Schema: askSchema, Messages: calls.Opening(askInstructions, prompt)}
	return t
}

// Run holds the conversation, and returns its result with secrets masked.
func (t *Task) Run(ctx context.Context, caller *calls.Caller, account *calls.Totals) (text string, err error) {
	err = caller.Converse(ctx, calls.Conversation{
		Call: t.Call, Tokens: t.sizer.CountCall(t.Call),
		Respond: func(turn int, response calls.Response) (string, error) {
			if response.Problem != "" {
				return "", errors.New(response.Problem)
			}
			reply := readReply(response.Text)
			text = reply.text()
			switch {
			case text != "":
				return "", nil
			case len(reply.Lookups) == 0 || turn >= t.Turns:
				return "", errors.New("the model's reply had no text in it")
			}
			return t.lookUp(reply.Lookups, turn+1 == t.Turns), nil
		},
	}, account)
	if err != nil {
		return "", errors.New(t.code.Mask.Known(err.Error()))
	}
	return shorten.Text(t.code.Mask.Any(text), t.longest), nil
}

func (t *Task) lookUp(lookups []lenses.Lookup, last bool) string {
	var found strings.Builder
	for _, lookup := range lookups[:min(len(lookups), mostLookups)] {
		found.WriteString(t.fit(t.code.LookUp(lookup), t.room/mostLookups))
	}
	if last {
		return block("lookup-results", found.String()) + "That was your last lookup. Answer now."
	}
	return block("lookup-results", found.String()) + "Answer, or look further."
}

// fit returns as many of a text's first lines as some tokens hold.
func (t *Task) fit(text string, tokens int) string {
	const longestLine = 1000
	var kept strings.Builder
	for line := range strings.Lines(text) {
		line = shorten.Text(strings.TrimSuffix(line, "\n"), longestLine) + "\n"
		tokens -= t.sizer.Count(line)
		if tokens < 0 {
			return kept.String() + "(The rest is not shown.)\n"
		}
		kept.WriteString(line)
	}
	return kept.String()
}

// block puts text between tags that end in its digest, so that it cannot hold its own closing tag.
func block(name, text string) string {
	if text == "" {
		return ""
	}
	tag := name + "-" + digest.Long(text)
	return "<" + tag + ">\n" + strings.TrimSuffix(text, "\n") + "\n</" + tag + ">\n\n"
}
